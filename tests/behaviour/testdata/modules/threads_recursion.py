import contextlib
import functools
import json
import pickle
import sys
import threading


def plain(n):
    return n and 1 + plain(n - 1)


@functools.lru_cache(maxsize=None)
def cached(n):
    return n and 1 + cached(n - 1)


def summed(n):
    return n and 1 + sum(summed(m) for m in [n - 1])


def deep():
    cached.cache_clear()
    print(plain(20000), cached(20000), summed(20000))


def nest(wrap):
    return functools.reduce(lambda inner, _: wrap(inner), range(50000), None)


class Endless:
    def __repr__(self):
        return repr(self)

    def __getattr__(self, name):
        return getattr(self, name)


def runaway():
    lists, twin, dicts = nest(lambda x: [x]), nest(lambda x: [x]), nest(lambda x: {"k": x})
    attempts = {
        "repr": lambda: repr(lists),
        "repr dict": lambda: repr(dicts),
        "==": lambda: lists == twin,
        "dumps": lambda: json.dumps(dicts),
        "loads": lambda: json.loads('{"k":' * 50000),
        "pickle": lambda: pickle.dumps(dicts),
        "compile": lambda: compile("a" + "+a" * 50000, "", "eval"),
        "parse": lambda: compile("-" * 50000 + "a", "", "eval"),
        "__repr__": lambda: repr(Endless()),
        "__getattr__": lambda: Endless().name,
    }
    for name, attempt in attempts.items():
        try:
            attempt()
        except (RecursionError, MemoryError):  # the parser's is a MemoryError
            print(name, "stopped")
    # Where these stop depends on the version, but none may crash.
    for depth in (1200, 1600, 2040, 3200, 3900, 9000):
        for source in ("if a: 0\n" + "elif a: 0\n" * depth, "a" + "+a" * depth):
            with contextlib.suppress(RecursionError, MemoryError):
                compile(source, "", "exec")


def in_thread(target):
    thread = threading.Thread(target=target)
    thread.start()
    thread.join()


runaway()
in_thread(runaway)
sys.setrecursionlimit(100000)
threading.stack_size(512 << 20)
in_thread(deep)
