"""Applies the host's request, and sets up __main__ as python3 would."""

import codecs
import functools
import linecache
import os
import sys
import time
from ast import PyCF_ALLOW_TOP_LEVEL_AWAIT
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from importlib.util import decode_source
from inspect import CO_COROUTINE

from _ijfw import call

from . import data, functions, preload

# What os.environ and os.environb hold. Their own methods are slow.
_variables: dict[bytes, bytes] = os.environb._data  # type: ignore[attr-defined]


def start(ask: Callable[[str], bytes] = call) -> Callable[[], object]:
    """Returns the script, ready to be called. Raises its SyntaxError, if it has one."""
    filename = apply_request(ask)
    asked = ask("run.data")
    returns = bool(asked) and data.receive(asked)
    return _load(ask("run.source"), filename, sys.modules["__main__"].__dict__, returns)


def apply_request(ask: Callable[[str], bytes]) -> str:
    """Sets the environment, folder, path and arguments. Returns the script's name in tracebacks."""
    preload.refresh()
    for entry in ask("run.env").split(b"\0")[:-1]:
        name, _, value = entry.partition(b"=")
        os.putenv(name, value)
        _variables[name] = value
    if b"TZ" in _variables:
        time.tzset()
    os.chdir(ask("run.cwd"))
    sys.path += _split(ask("run.imports"))

    namespace = sys.modules["__main__"].__dict__
    path = ask("run.file").decode("utf-8", "surrogateescape")
    filename = _enter(path, namespace)
    sys.argv = [path or "-c", *_split(ask("run.args"))]
    sys.orig_argv = [sys.executable, *sys.argv]
    return filename


def _split(reply: bytes) -> list[str]:
    return reply.decode("utf-8", "surrogateescape").split("\0")[:-1]


def _enter(path: str, namespace: dict[str, object]) -> str:
    """Makes the script's neighbours importable, and returns its name in tracebacks."""
    if path in ("", "-"):
        # After the standard library, so that a file in the current folder cannot break it.
        sys.path.insert(1, "")
        if not path:
            return "<string>"
        namespace.update(__file__="<stdin>", __cached__=None)
        return "<stdin>"
    folder = path.rpartition("/")[0]
    sys.path.insert(0, folder)
    namespace.update(__file__=path, __cached__=None, __loader__=SourceFileLoader("__main__", path))
    return path


def decode(source: bytes) -> str:
    """Returns the text of a script, in the encoding that it declares."""
    if _has(source, b"coding"):
        with suppress(SyntaxError, UnicodeError):
            return decode_source(source)
    return source.removeprefix(codecs.BOM_UTF8).decode("utf-8", "replace")


def _has(source: bytes, word: bytes) -> bool:
    """Is "word in source", which would first raise and catch a TypeError."""
    return source.find(word) >= 0


def _may_await(source: bytes) -> bool:
    """A script can await outside a function where it has an asynchronous tool."""
    return (_has(source, b"await") or _has(source, b"async")) and functions.awaits()


def _load(
    source: bytes, filename: str, namespace: dict[str, object], returns: bool
) -> Callable[[], object]:
    if source.startswith(codecs.BOM_UTF8):
        # The file itself may be UTF-16, which tracebacks could not read.
        lines = source.decode("utf-8-sig", "replace").replace("\r\n", "\n").split("\n")
        linecache.cache[filename] = (len(source), None, [f"{line}\n" for line in lines], filename)
    flags = PyCF_ALLOW_TOP_LEVEL_AWAIT if _may_await(source) else 0
    code = compile(source, filename, "exec", flags, True)
    if returns:
        code = data.compile_returning(source, filename, flags, namespace) or code
    if filename.startswith("<"):
        # With no file to read, this is where tracebacks find their lines.
        text = decode(source)
        linecache._register_code(code, text, filename)  # type: ignore[attr-defined]
    if code.co_flags & CO_COROUTINE:
        import asyncio

        return functools.partial(asyncio.run, eval(code, namespace))
    # Unlike a function of ours, a partial adds no frame to the script's stack.
    return functools.partial(exec, code, namespace)
