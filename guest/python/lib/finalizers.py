"""Finalizes what a script leaves alive, without freeing it.

python3 gets these effects by tearing down every module, which would touch the
whole image. gc.get_objects() lists only what the run made: the rest is frozen.
"""

import gc
import io
import sys
from _io import _IOBase
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import compress
from types import BuiltinFunctionType, FunctionType
from typing import Any

from _ijfw import flush_mappings

from .errors import say, show

# What every run leaves. These types cannot be given a __del__.
_PLAIN = frozenset({dict, list, tuple, partial, FunctionType, BuiltinFunctionType})


def run() -> None:
    """Calls each __del__ method, then closes the files that are still open."""
    flush_mappings()
    try:
        # Holding them all also keeps one finalizer from setting off another twice.
        survivors = _with_finalizer()
    except MemoryError:
        # No room for the list: let reference counts close what they can.
        sys.modules["__main__"].__dict__.clear()
        return
    files = []
    for survivor in survivors:
        if isinstance(survivor, _IOBase):
            files.append(survivor)
        elif not gc.is_finalized(survivor):
            _attempt(survivor.__del__)
    if files:
        _close(files)


def _with_finalizer() -> list[Any]:
    # There may be millions of objects, so the loops over them stay in C.
    objects = gc.get_objects()
    kinds = {kind for kind in set(map(type, objects)) - _PLAIN if hasattr(kind, "__del__")}
    if not kinds:
        return []
    return list(compress(objects, map(kinds.__contains__, map(type, objects))))


def _close(files: list[_IOBase]) -> None:
    files.sort(key=_layer)
    for file in files:
        # A buffer may sit on top of a compressor as well as beneath one.
        if isinstance(file, io.TextIOWrapper | io.BufferedWriter):
            with suppress(Exception):  # closing reports it
                file.flush()
    for file in files:
        if _is_open(file):
            _attempt(file.close)


def _layer(file: _IOBase) -> int:
    """Orders files so that a wrapper is closed before what it writes to."""
    if isinstance(file, io.TextIOBase):
        return 0
    if isinstance(file, io.RawIOBase | io.BytesIO):
        return 3
    if isinstance(file, io.BufferedWriter | io.BufferedRandom):
        return 2
    return 1


def _is_open(file: _IOBase) -> bool:
    try:
        return not file.closed
    except Exception:  # detached, or never fully constructed
        return False


def _attempt(finalizer: Callable[[], object]) -> None:
    try:
        finalizer()
    except BaseException as error:
        say(f"Exception ignored in: {finalizer!r}")
        show(error)
