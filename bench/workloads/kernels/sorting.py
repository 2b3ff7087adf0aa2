# Sorting: numbers, strings, records by a key, and a merge sort written out.
def merge_sort(items):
    if len(items) < 2:
        return items
    middle = len(items) // 2
    left, right = merge_sort(items[:middle]), merge_sort(items[middle:])
    merged = []
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i] <= right[j]:
            merged.append(left[i])
            i += 1
        else:
            merged.append(right[j])
            j += 1
    return merged + left[i:] + right[j:]


def main():
    numbers = []
    state = 42
    for _ in range(40000):
        state = state * 16807 % 2147483647
        numbers.append(state % 1000000)
    words = sorted(["key" + str(n) for n in numbers])
    records = [{"group": n % 100, "score": n} for n in numbers[:20000]]
    records.sort(key=lambda record: (record["group"], -record["score"]))
    print(sorted(numbers)[20000], words[20000], records[10000]["score"], merge_sort(numbers[:10000])[5000])


main()
