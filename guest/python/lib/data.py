"""Data in and out: the caller's variables, the last expression as JSON, and an uncaught error."""

import ast
import json
import sys
import traceback
import warnings
from contextlib import suppress
from types import CodeType

from _ijfw import HostError, call

from .functions import encode

_GIVE = "__give__"


def receive(data: bytes) -> bool:
    """Sets the variables in a reply of run.data, and tells whether the value is wanted."""
    if inputs := data.removeprefix(b"="):
        sys.modules["__main__"].__dict__.update(json.loads(inputs))
    return data.startswith(b"=")


def compile_returning(
    source: bytes, name: str, flags: int, namespace: dict[str, object]
) -> CodeType | None:
    """Compiles a valid script so that it gives its last expression, if it ends in one."""
    with warnings.catch_warnings(action="ignore"):  # the first compilation has shown them
        tree = ast.parse(source, name)
        if not tree.body or not isinstance(last := tree.body[-1], ast.Expr):
            return None
        namespace[_GIVE] = give
        giving = ast.Call(ast.Name(_GIVE, ast.Load()), [last.value], [])
        last.value = ast.copy_location(giving, last)
        code: CodeType = compile(ast.fix_missing_locations(tree), name, "exec", flags, True)
        return code


def give(value: object) -> None:
    """Hands the value of the last expression to the caller."""
    try:
        call("run.return", encode(value))
    except (TypeError, ValueError, RecursionError, HostError) as error:
        reason = str(error)
    else:
        return
    raise TypeError(f"the last expression cannot be returned as JSON: {reason}")


def describe(error: BaseException) -> None:
    """Tells the caller of the exception that ended the script, if there is room to."""
    with suppress(Exception):
        summary = traceback.TracebackException.from_exception(error, compact=True)
        parts = (summary.exc_type_str, str(summary), "".join(summary.format()))
        call("run.exception", *(part.encode("utf-8", "backslashreplace") for part in parts))
