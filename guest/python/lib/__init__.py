"""Start-up code, loaded as the package _sandbox by guest/python/main.c.

boot() runs once, for the memory image. The two steps that it returns run on
every copy of that image, where each page they touch has to be copied first.
"""

import sys
from collections.abc import Callable

from _ijfw import call

from . import imports

imports.install()

from . import (  # noqa: E402
    bytecode,
    concurrency,
    hashes,
    heap,
    hints,
    preload,
    rehearsal,
    repairs,
    script,
    session,
    shutdown,
)
from .errors import give_up_reserve  # noqa: E402

Start = Callable[[], Callable[[], object]]
Finish = Callable[[BaseException | None], int]


def boot() -> tuple[Start, Finish]:
    """Prepares the image, and returns what to call before and after a script."""
    repairs.apply()
    hashes.apply()
    concurrency.apply()
    preload.import_modules()
    bytecode.apply()
    if "_ijfw_extension" in sys.builtin_module_names:
        repairs.load_as("_extension", "/lib/ijfw-extension/__init__.py").boot()
    rehearsal.perform()
    heap.seal()
    return _start, _finish


def _start() -> Callable[[], object]:
    number = call("run.call")
    if number == b"compile":
        return bytecode.start()
    return session.start(int(number)) if number else script.start()


def _finish(error: BaseException | None) -> int:
    if session.is_open:
        return session.finish(error)
    if error is not None:
        give_up_reserve()
        hints.report(error)
    return shutdown.finish(error)
