"""Makes multiprocessing's thread pools work, and processes fail by name.

Its modules are too seldom used to be in the image, so each is adjusted when a
script imports it.
"""

import errno
import functools
import os
import queue
import subprocess
import sys
from collections.abc import Callable
from importlib.machinery import SOURCE_SUFFIXES, FileFinder, SourceFileLoader
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn

_CONTEXT_FACTORIES = """
    Array Barrier BoundedSemaphore Condition Event JoinableQueue Lock Manager Pipe Pool Queue
    RawArray RawValue RLock Semaphore SimpleQueue Value
"""


def install() -> None:
    """Adjusts subprocess, and takes over the loading of the other two packages' modules."""
    subprocess.Popen.__init__ = _find_no_program  # type: ignore[assignment, method-assign]
    library = os.path.dirname(queue.__file__)
    for folder in (f"{library}/multiprocessing", f"{library}/concurrent/futures"):
        sys.path_importer_cache[folder] = FileFinder(folder, (_AdjustingLoader, SOURCE_SUFFIXES))


@functools.wraps(subprocess.Popen.__init__)
def _find_no_program(_self: object, args: object, *_more: object, **_options: object) -> NoReturn:
    # Scripts that can do without a tool, such as git, catch this class and no other.
    raise FileNotFoundError(errno.ENOENT, f"cannot run {args!r}: the sandbox has no processes")


class _AdjustingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        if adjust := _ADJUSTMENTS.get(self.name):
            adjust(module)


def _refusal(name: str) -> Callable[..., NoReturn]:
    def refuse(*_args: object, **_options: object) -> NoReturn:
        raise OSError(
            errno.ENOTSUP,
            f"{name} cannot work: the sandbox has no processes; "
            "use ThreadPoolExecutor, multiprocessing.dummy or a plain loop",
        )

    return refuse


def _adjust_context(module: ModuleType) -> None:
    for name in _CONTEXT_FACTORIES.split():
        setattr(module.BaseContext, name, _refusal(f"multiprocessing.{name}"))
    module.process.BaseProcess.start = _refusal("multiprocessing.Process")


def _adjust_executor(module: ModuleType) -> None:
    vars(module)["_check_system_limits"] = _refusal("ProcessPoolExecutor")


class _Notifier(queue.SimpleQueue[None]):
    """Wakes a pool's manager, in place of a pipe."""

    _reader = None


def _adjust_pool(module: ModuleType) -> None:
    def get_context() -> SimpleNamespace:
        return SimpleNamespace(SimpleQueue=_Notifier)

    def wait_for_updates(_sentinels: Any, notifier: _Notifier) -> None:
        notifier.get()

    vars(module)["get_context"] = get_context
    module.Pool._wait_for_updates = staticmethod(wait_for_updates)
    module.Pool._setup_queues = _refusal("multiprocessing.Pool")  # ThreadPool has its own


_ADJUSTMENTS = {
    "concurrent.futures.process": _adjust_executor,
    "multiprocessing.context": _adjust_context,
    "multiprocessing.pool": _adjust_pool,
}
