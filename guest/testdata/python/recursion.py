import functools
import json
import pickle
import re
import sys

sys.setrecursionlimit(10**6)
nested = []
for _ in range(50_000):
    nested = [nested]


@functools.cache
def cached(n=0):
    return cached(n + 1)


def sort(_=None):
    return sorted([1, 2], key=sort)


def substitute(_=None):
    return re.sub("a", substitute, "a")


def depth(n):
    return n and depth(n - 1) + 1


assert depth(20_000) == 20_000
for runaway in (
    cached,
    sort,
    substitute,
    lambda: repr(nested),
    lambda: pickle.dumps(nested),
    lambda: json.loads("[" * 50_000),
    lambda: compile("1" + "+1" * 50_000, "", "eval"),
):
    try:
        runaway()
    except RecursionError:
        continue
    raise AssertionError(runaway)
print("ok")
