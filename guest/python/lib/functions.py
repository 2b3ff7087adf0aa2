"""The contents of the module host, through which a script calls the caller's Go functions."""

import json
import sys
from collections.abc import Callable
from opcode import opmap
from typing import Any, NoReturn

import _ijfw

_IMPORT_FROM = opmap["IMPORT_FROM"]


class HostError(RuntimeError):
    """A host function failed, or a call to one was refused. function holds its name."""

    __module__ = "host"
    function = ""


def fill(namespace: dict[str, Any]) -> None:
    """Turns a module's namespace into that of host."""
    names = _ijfw.call("host.names").decode().split("\0")[:-1]

    def missing(name: str) -> NoReturn:
        message = f"there is no host function {name!r}; there are: {', '.join(names)}"
        caller = sys._getframe().f_back
        # "from host import" would replace an AttributeError with its own words.
        if caller and caller.f_code.co_code[caller.f_lasti] == _IMPORT_FROM:
            raise ImportError(message, name="host")
        raise AttributeError(message)

    del namespace["fill"]
    namespace.update({name: _bind(name) for name in names})
    namespace.update(HostError=HostError, __all__=[*names, "HostError"], __getattr__=missing)
    namespace.update(__dir__=lambda: names, __doc__=f"Host functions: {', '.join(names)}.")


def _bind(name: str) -> Callable[..., Any]:
    def function(*args: object, **keywords: object) -> Any:
        try:
            payload = b"\n".join(map(encode, (*args, keywords) if keywords else args))
        except (TypeError, ValueError) as error:
            raise TypeError(f"host.{name}: cannot send this as JSON: {error}") from None
        try:
            return json.loads(_ijfw.call("host.call", name, payload).decode())
        except _ijfw.HostError as error:
            failure = HostError(f"host.{name}: {error}")
        failure.function = name
        raise failure

    function.__name__ = function.__qualname__ = name
    function.__module__ = "host"
    return function


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def encode(value: object) -> bytes:
    """Returns a value as JSON, or raises where that would change it."""
    text = _ENCODER.encode(value)
    if "{" in text:
        _check_keys(value)
    return text.encode()


def _check_keys(value: object) -> None:
    """Refuses the keys that json turns into strings. value has no cycle."""
    pending = [value]
    for item in pending:
        if isinstance(item, dict):
            for key in item:
                if not isinstance(key, str):
                    raise TypeError(f"keys must be str, not {type(key).__name__}: {key!r}")
            pending += item.values()
        elif isinstance(item, (list, tuple)):
            pending += item
