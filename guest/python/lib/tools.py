"""Tools: host functions that describe themselves, and whose calls can overlap."""

import asyncio
import inspect
import json
import os
import threading
import weakref
from collections.abc import Callable
from typing import Any

import _ijfw

from . import functions, waiting

_CHUNK = 1 << 17
# A call holds a descriptor, so those beyond the host's cap wait here.
_places: weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore]
_places = weakref.WeakKeyDictionary()
_thread_places: threading.Semaphore | None = None


def bind(name: str, *, asynchronous: bool) -> Callable[..., Any]:
    """Returns the function that calls a tool."""
    overlap = int(_ijfw.call("host.overlap"))

    def blocking(*args: object, **keywords: object) -> Any:
        payload = functions.pack(name, args, keywords)
        if not overlap or waiting.alone():
            return functions.call(name, payload)
        global _thread_places
        _thread_places = _thread_places or threading.Semaphore(overlap)
        with _thread_places, _Call(name, payload) as call:
            while not (waiting.ready(call.fd) and call.read()):
                pass
        return call.result()

    async def awaited(*args: object, **keywords: object) -> Any:
        payload = functions.pack(name, args, keywords)
        if not overlap:
            return functions.call(name, payload)
        loop = asyncio.get_running_loop()
        async with _places.setdefault(loop, asyncio.Semaphore(overlap)):
            with _Call(name, payload) as call:
                ready = asyncio.Event()
                loop.add_reader(call.fd, ready.set)
                try:
                    while not call.read():
                        ready.clear()
                        await ready.wait()
                finally:
                    loop.remove_reader(call.fd)
        return call.result()

    function: Any = awaited if asynchronous else blocking
    function.__name__ = function.__qualname__ = name
    function.__module__ = "host"
    _describe(function, json.loads(_ijfw.call("host.describe", name)))
    return function  # type: ignore[no-any-return]


class _Call:
    """A call that is under way. Leaving it early cancels it."""

    def __init__(self, name: str, payload: bytes) -> None:
        self.name, self.outcome = name, bytearray()
        self.fd, writer = os.pipe()
        os.set_blocking(self.fd, False)
        try:
            _ijfw.call("host.start", name, payload, writer)
        except _ijfw.HostError as error:
            os.close(self.fd)
            raise functions.failure(name, error) from None
        finally:
            os.close(writer)

    def __enter__(self) -> "_Call":
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.fd)

    def read(self) -> bool:
        """Takes what has arrived, and reports whether that is all."""
        try:
            while chunk := os.read(self.fd, _CHUNK):
                self.outcome += chunk
        except BlockingIOError:
            return False
        except OSError:
            self.outcome[:] = b"!" + waiting.failure(self.fd).encode()
        return True

    def result(self) -> Any:
        text = self.outcome[1:].decode()
        if self.outcome.startswith(b"="):
            return json.loads(text)
        raise functions.failure(self.name, text)


class _Source(str):
    """Text that a signature shows without quotes."""

    __slots__ = ()
    __repr__ = str.__str__


def _describe(function: Any, about: dict[str, Any]) -> None:
    parameter = inspect.Parameter
    parameters = [
        parameter(
            p["name"],
            parameter.KEYWORD_ONLY if p["keyword"] else parameter.POSITIONAL_ONLY,
            default=_Source("...") if p["optional"] else parameter.empty,
            annotation=_Source(p["type"]),
        )
        for p in about["parameters"] or ()
    ]
    if about["parameters"] is None:
        parameters = [
            parameter("args", parameter.VAR_POSITIONAL),
            parameter("fields", parameter.VAR_KEYWORD),
        ]
    function.__doc__ = f"{about['doc']}\n\n{about['types']}".strip() or None
    function.__signature__ = inspect.Signature(
        parameters, return_annotation=_Source(about["returns"])
    )
