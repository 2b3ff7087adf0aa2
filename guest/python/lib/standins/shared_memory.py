"""Memory that processes share. Threads share all of it, so a block is a plain buffer."""

import errno
import os
from types import ModuleType
from typing import Any

_blocks: dict[str, bytearray] = {}


class BufferWrapper:
    """Holds the bytes of a Value, an Array or a Barrier."""

    def __init__(self, size: int) -> None:
        if size < 0:
            raise ValueError(f"Size {size:n} out of range")
        self._data = bytearray(size)

    def create_memoryview(self) -> memoryview:
        return memoryview(self._data)


def adjust_heap(module: ModuleType) -> None:
    """Adjusts multiprocessing.heap, which would map a file: here that makes a copy."""
    vars(module)["BufferWrapper"] = BufferWrapper


def adjust_tracker(module: ModuleType) -> None:
    """Adjusts multiprocessing.resource_tracker. Nothing outlives the run, so none is needed."""
    for name in ("ensure_running", "register", "unregister"):
        vars(module)[name] = lambda *_args: None


def adjust_shared_memory(module: ModuleType) -> None:
    """Adjusts multiprocessing.shared_memory."""

    def attach(
        self: Any,
        name: str | None = None,
        create: bool = False,
        size: int = 0,
        *,
        track: bool = True,
    ) -> None:
        if size < 0:
            raise ValueError("'size' must be a positive integer")
        if create and size == 0:
            raise ValueError("'size' must be a positive number different from zero")
        if name is None and not create:
            raise ValueError("'name' can only be None if create=True")
        path = module._make_filename() if name is None else f"/{name}"
        if create == (path in _blocks):
            raise _error(errno.EEXIST if create else errno.ENOENT, path)
        if create:
            _blocks[path] = bytearray(size)
        self._name, self._size, self._views = path, len(_blocks[path]), {}
        self._block = _blocks[path]

    def view(self: Any) -> memoryview | None:
        # Each process has its own, so that closing it in one leaves it open in the others.
        return self._views.setdefault(os.getpid(), memoryview(self._block))  # type: ignore[no-any-return]

    def close(self: Any) -> None:
        if hasattr(self, "_block") and (own := view(self)) is not None:
            own.release()
            self._views[os.getpid()] = None

    def unlink(self: Any) -> None:
        if _blocks.pop(self._name, None) is None:
            raise _error(errno.ENOENT, self._name)

    members = {"__init__": attach, "buf": property(view), "close": close, "unlink": unlink}
    for name, member in members.items():
        setattr(module.SharedMemory, name, member)


def _error(number: int, path: str) -> OSError:
    return OSError(number, os.strerror(number), path)
