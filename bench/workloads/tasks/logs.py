# Counts a log's lines by level, and finds the path that fails most.
import re
from collections import Counter

request = re.compile(r"path=(\S+) status=(\d+)")
levels, failures = Counter(), Counter()
with open("app.log") as log:
    for line in log:
        level = line.split(" ", 2)[1]
        levels[level] += 1
        if level == "ERROR":
            failures[request.search(line).group(1)] += 1
for level in sorted(levels):
    print(level, levels[level])
print(*min(failures.items(), key=lambda item: (-item[1], item[0])))
