"""Imports take their bytecode from the host's cache, which clean instances fill."""

import marshal
import sys
import warnings
from collections.abc import Callable
from importlib._bootstrap import _call_with_frames_removed  # type: ignore[attr-defined]
from importlib.machinery import SourceFileLoader
from os.path import isdir
from types import CodeType
from typing import Any

from _ijfw import call

_loads = marshal.loads
_read_code = SourceFileLoader.get_code
_read_data = SourceFileLoader.get_data


def apply() -> None:
    """Makes the loader of source files ask the host. A valid .pyc file still comes first."""
    for method in (get_code, source_to_code):
        # Under importlib's file name, their frames are left out of tracebacks as its own are.
        original = getattr(SourceFileLoader, method.__name__).__code__
        method.__code__ = method.__code__.replace(
            co_filename=original.co_filename, co_qualname=original.co_qualname
        )
        setattr(SourceFileLoader, method.__name__, method)


def get_code(self: SourceFileLoader, fullname: str) -> CodeType | None:
    """Return the code object of a module."""
    code = _cached(self.path, b"") if _is_plain(self, fullname) else None
    return code or _read_code(self, fullname)


def source_to_code(self: SourceFileLoader, data: Any, path: Any, *, _optimize: int = -1) -> Any:
    """Return the code object compiled from source."""
    code = _cached(path, data) if _optimize == -1 and type(data) is bytes and data else None
    return code or _call_with_frames_removed(
        compile, data, path, "exec", dont_inherit=True, optimize=_optimize
    )


def _is_plain(loader: SourceFileLoader, name: str) -> bool:
    """Reports whether the loader would only read and compile its file, which the host can do."""
    if (
        type(loader) is not SourceFileLoader
        or loader.__dict__.keys() != {"name", "path"}
        or loader.name != name
        or type(loader.path) is not str
        or SourceFileLoader.get_data is not _read_data
        or SourceFileLoader.source_to_code is not source_to_code
        or not sys.dont_write_bytecode
        or sys.pycache_prefix is not None
    ):
        return False
    folder = loader.path.rpartition("/")[0]
    listing = getattr(sys.path_importer_cache.get(folder), "_path_cache", None)
    return "__pycache__" not in listing if listing else not isdir(f"{folder}/__pycache__")


def _cached(path: object, source: bytes) -> CodeType | None:
    if type(path) is not str:
        return None
    stored = call("code.bytecode", path.encode(errors="surrogatepass"), b"", source)
    code: CodeType | None = _loads(stored) if stored else None
    return code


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
