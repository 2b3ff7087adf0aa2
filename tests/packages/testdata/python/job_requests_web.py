import os
from concurrent.futures import ThreadPoolExecutor

import requests

for site in os.environ["SITES"].split():
    with requests.Session() as session:
        echo = session.post(f"{site}/echo", params={"q": "ä b"}, json={"n": [1]}, auth=("ann", "secret")).json()
        print(echo["url"], echo["body"], echo["headers"]["authorization"], session.cookies.get_dict())
        print("a.txt" in session.put(f"{site}/echo", files={"f": ("a.txt", b"data")}).json()["body"])
        moved = session.get(f"{site}/redirect/302?to=/orders")
        print([step.status_code for step in moved.history], moved.json(), len(session.get(f"{site}/encoded/gzip").text))
        with session.get(f"{site}/download/down/2", stream=True) as response:
            lines = response.iter_lines()
            print(next(lines), session.get(f"{site}/meet/down/2").text, next(lines))

        def parts():
            yield b"a"
            requests.get(f"{site}/meet/up/2")
            yield b"b" * 1000000

        print(session.post(f"{site}/upload/up/2", data=parts()).text)
        for path in ("/hang", "/cut", "/status/503"):
            try:
                session.get(site + path, timeout=0.2 if path == "/hang" else 30).raise_for_status()
            except requests.RequestException as error:
                print(type(error).__name__)
    with ThreadPoolExecutor(6) as pool:
        print(*pool.map(lambda _: requests.get(f"{site}/meet/threads/6").text, range(6)))
