# JSON: encoding and decoding nested records.
import json


def main():
    records = [
        {
            "id": i,
            "name": f'item "{i}"',
            "price": i % 500 + 0.25,
            "active": i % 3 == 0,
            "tags": ["new", "sale", f"shelf-{i % 40}"],
            "owner": {"id": i % 97, "email": f"user{i % 97}@example.org", "note": None},
        }
        for i in range(4000)
    ]
    total = 0
    for _ in range(4):
        text = json.dumps(records, separators=(",", ":"))
        records = json.loads(text)
        total += len(text) + sum(record["owner"]["id"] for record in records if record["active"])
    print(total)


main()
