"""Imports take their bytecode from the host's cache, which clean instances fill."""

import marshal
import warnings
from collections.abc import Callable
from importlib import _bootstrap  # type: ignore[attr-defined]
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from _ijfw import call

# Compiling a shorter source costs less than asking for it.
_LEAST_SIZE = 512


def apply() -> None:
    """Makes the loader of source files ask the host. A valid .pyc file still comes first."""
    # Under importlib's file name, its frame is left out of tracebacks as importlib's own are.
    original = SourceFileLoader.source_to_code.__code__
    source_to_code.__code__ = source_to_code.__code__.replace(
        co_filename=original.co_filename, co_qualname=original.co_qualname
    )
    SourceFileLoader.source_to_code = source_to_code  # type: ignore[assignment,method-assign]


def source_to_code(self: SourceFileLoader, data: Any, path: Any, *, _optimize: int = -1) -> Any:
    """Return the code object compiled from source."""
    code = _cached(data, path) if _optimize == -1 else None
    return code or _bootstrap._call_with_frames_removed(
        compile, data, path, "exec", dont_inherit=True, optimize=_optimize
    )


def _cached(data: object, path: object) -> CodeType | None:
    if type(data) is not bytes or type(path) is not str or len(data) < _LEAST_SIZE:
        return None
    try:
        name = path.encode()
    except UnicodeError:
        return None
    stored = call("code.bytecode", name, b"", data)
    code: CodeType | None = _loads(stored) if stored else None
    return code


_loads = marshal.loads


def start() -> Callable[[], object]:
    """Returns the work of a clean instance, which is to compile the source."""
    return _compile


def _compile() -> None:
    """Hands back nothing after an error or a warning, which the run has to meet for itself."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            code = compile(call("run.source"), call("run.file").decode(), "exec", dont_inherit=True)
            stored = marshal.dumps(code)
        except Exception:
            return
    if not caught:
        call("run.value", stored)
