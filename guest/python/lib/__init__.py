"""Start-up code, loaded as the package _sandbox by guest/python/main.c.

boot() runs once, for the memory image. The two steps that it returns run on
every copy of that image, where each page they touch has to be copied first.
"""

from collections.abc import Callable

from . import concurrency, hashes, heap, hints, preload, rehearsal, repairs, script, shutdown

Start = Callable[[], Callable[[], object]]
Finish = Callable[[BaseException | None], int]

# Given up when a script fails, so that a full heap has room for the traceback.
_reserve = bytearray(768 << 10)


def boot() -> tuple[Start, Finish]:
    """Prepares the image, and returns what to call before and after a script."""
    repairs.apply()
    hashes.apply()
    concurrency.apply()
    preload.import_modules()
    rehearsal.perform()
    heap.seal()
    return script.start, _finish


def _finish(error: BaseException | None) -> int:
    if error is not None:
        _reserve.clear()
        hints.report(error)
    return shutdown.finish(error)
