# Dictionaries and sets: counting, grouping, look-ups and deletion.
def main():
    words = ["word" + str(i * 7919 % 5003) for i in range(20000)]
    total = 0
    for _ in range(5):
        counts = {}
        for word in words:
            counts[word] = counts.get(word, 0) + 1
        groups = {}
        for i, word in enumerate(words):
            groups.setdefault(i % 1009, []).append(word)
        records = {i: {"name": word, "count": counts[word]} for i, word in enumerate(words)}
        for i in range(0, len(words), 2):
            del records[i]
        seen = set()
        for record in records.values():
            if record["name"] not in seen:
                seen.add(record["name"])
                total += record["count"]
        total += len(counts) + len(groups) + len(seen)
    print(total)


main()
