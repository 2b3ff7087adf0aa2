"""The contents of the module host, through which a script calls the caller's Go functions."""

import json
import sys
from collections.abc import Callable
from opcode import opmap
from typing import Any

import _ijfw

_IMPORT_FROM = opmap["IMPORT_FROM"]


class HostError(RuntimeError):
    """A host function failed, or a call to one was refused. function holds its name."""

    __module__ = "host"
    function = ""


_MARKS = "+*"  # after the name of a tool, and of an asynchronous one
_FOLDER = "/lib/ijfw/importable"

# The namespace of host, once it has been imported, and the names that it was filled from.
_namespace: dict[str, Any] | None = None
_listing = b""


def fill(namespace: dict[str, Any]) -> None:
    """Turns a module's namespace into that of host."""
    global _namespace, _listing
    _namespace, _listing = namespace, _ijfw.call("host.names")
    marked = _listing.decode().split("\0")[:-1]
    marks = {entry.rstrip(_MARKS): entry[-1] for entry in marked}
    names = list(marks)

    def find(name: str) -> Any:
        if name in marks:  # a tool, which is described only when it is used
            from . import tools

            namespace[name] = tools.bind(name, asynchronous=marks[name] == "*")
            return namespace[name]
        message = f"there is no host function {name!r}; there are: {', '.join(names)}"
        caller = sys._getframe().f_back
        # "from host import" would replace an AttributeError with its own words.
        if caller and caller.f_code.co_code[caller.f_lasti] == _IMPORT_FROM:
            raise ImportError(message, name="host")
        raise AttributeError(message)

    for name in ("fill", *namespace.get("__all__", ())):
        namespace.pop(name, None)
    namespace.update({name: _bind(name) for name in names if marks[name] not in _MARKS})
    namespace.update(HostError=HostError, __all__=[*names, "HostError"], __getattr__=find)
    namespace.update(__dir__=lambda: names, __doc__=f"Host functions: {', '.join(names)}.")


def refresh() -> None:
    """Follows the tools of a session, which can change from call to call."""
    listing = _ijfw.call("host.names")
    if _namespace is not None and listing != _listing:
        fill(_namespace)
    elif listing and _namespace is None and _FOLDER not in sys.path:
        sys.path.append(_FOLDER)


def awaits() -> bool:
    """Reports whether the run has an asynchronous tool."""
    return b"*" in _ijfw.call("host.names")


def pack(name: str, args: tuple[object, ...], keywords: dict[str, object]) -> bytes:
    """Returns the arguments of a call, as a line of JSON each."""
    try:
        return b"\n".join(map(encode, (*args, keywords) if keywords else args))
    except (TypeError, ValueError) as error:
        raise TypeError(f"host.{name}: cannot send this as JSON: {error}") from None


def failure(name: str, cause: object) -> HostError:
    """Returns the error for a call that failed."""
    error = HostError(f"host.{name}: {cause}")
    error.function = name
    return error


def call(name: str, payload: bytes) -> Any:
    """Makes a call, while the whole interpreter waits."""
    try:
        return json.loads(_ijfw.call("host.call", name, payload).decode())
    except _ijfw.HostError as error:
        cause = str(error)
    raise failure(name, cause)


def _bind(name: str) -> Callable[..., Any]:
    def function(*args: object, **keywords: object) -> Any:
        return call(name, pack(name, args, keywords))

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
