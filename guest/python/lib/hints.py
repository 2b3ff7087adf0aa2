"""Tells the host when a script has failed on something that the sandbox lacks."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import suppress

from _ijfw import call

from .errors import chain
from .standins import sockets

Trouble = tuple[str, str]

_COMPILED = """
    cryptography cv2 duckdb h5py lxml matplotlib numba numpy orjson pandas PIL polars psutil
    psycopg2 pyarrow pydantic_core regex scipy sklearn statsmodels tensorflow tiktoken
    torch tree_sitter ujson
"""
# Modules and functions of the standard library, by what they need.
_NEEDS = {
    "process": """
        pty
    """,
    "network": """
        socket _socket ssl _ssl socketserver http.client urllib.request smtplib ftplib
        asyncio.streams aiohttp httpx requests urllib3
    """,
}
_KINDS = {name: kind for kind, names in _NEEDS.items() for name in names.split()}
_KINDS.update(dict.fromkeys(_COMPILED.split(), "compiled"))

# What our own stand-ins say when they refuse.
_REFUSALS = {
    "the sandbox has no processes": "process",
    "the sandbox has no network": "network",
    "the sandbox has no sockets": "network",
    "is not among the hosts": "network",
    "the sandbox has no shared libraries": "compiled",
}
_LACKS = (OSError, AttributeError, NotImplementedError, RuntimeError)
_STDLIB = os.path.dirname(os.__file__) + "/"


def report(error: BaseException) -> None:
    """Reports the first error in a chain whose kind is known."""
    with suppress(Exception):  # the script may have broken anything
        for link in chain(error):
            if trouble := _classify(link):
                call("run.failed", *trouble)
                return


def compiled_module(error: BaseException) -> str:
    """Names the compiled module that an import failed for want of, if that was the cause."""
    troubles = (_missing_module(link) for link in chain(error) if isinstance(link, ImportError))
    return next((name for kind, name in filter(None, troubles) if kind == "compiled"), "")


def _classify(error: BaseException) -> Trouble | None:
    if isinstance(error, MemoryError):
        # The parser's limit on nesting raises it too, and more memory would not help.
        return None if str(error).startswith("Parser stack overflowed") else ("memory", "")
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return "disk", ""
    if isinstance(error, ImportError):
        return _missing_module(error)
    if isinstance(error, OSError) and "_program" in vars(error):
        return "program", vars(error)["_program"]
    if isinstance(error, OSError) and isinstance(error.filename, str | bytes | os.PathLike):
        return "file", os.path.abspath(os.fsdecode(error.filename))
    if getattr(error, "sqlite_errorname", "").startswith("SQLITE_READONLY"):
        return "database", ""
    if not isinstance(error, _LACKS):
        return None
    for words, kind in _REFUSALS.items():
        if words in str(error):
            return kind, "ctypes" if kind == "compiled" else ""
    names = _library_frames(error)
    trouble = next(((_KINDS[name], name) for name in names if name in _KINDS), None)
    # With hosts to reach, a client has failures of its own.
    return None if trouble and trouble[0] == "network" and sockets.has_hosts() else trouble


def _library_frames(error: BaseException) -> Iterator[str]:
    """Yields the modules, and their parents, that the script's last call went through."""
    names: list[str] = []
    entry = error.__traceback__
    while entry:
        frame = entry.tb_frame
        if frame.f_code.co_filename.startswith((_STDLIB, "/lib/ijfw/", "<frozen ")):
            names.append(frame.f_globals["__name__"])
        else:
            names.clear()
        entry = entry.tb_next
    for name in names:
        yield name
        yield name.partition(".")[0]


def _missing_module(error: ImportError) -> Trouble | None:
    name = error.name or ""
    top = name.partition(".")[0]
    if str(error.path).endswith(".so"):
        return "compiled", name
    if not isinstance(error, ModuleNotFoundError):
        # "from package import extension" names only the package.
        wanted = f"{name}.{getattr(error, 'name_from', '')}"
        return ("compiled", wanted) if _is_extension(wanted) else None
    if top in _KINDS:
        return _KINDS[top], top
    if _is_extension(name) or (top in sys.stdlib_module_names and top not in sys.modules):
        return "compiled", name
    return None if top in sys.modules else ("package", name)


def _is_extension(name: str) -> bool:
    """Reports whether the module is there, but compiled for a real machine."""
    parent, _, leaf = name.rpartition(".")
    folders = [os.path.join(root, *parent.split(".")) for root in sys.path]
    for folder in folders:
        with suppress(OSError):
            for entry in os.listdir(folder or "."):
                if entry.startswith(f"{leaf}.") and entry.endswith((".so", ".pyd")):
                    return True
    return False
