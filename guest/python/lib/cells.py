"""Compiles a session's cells, and keeps each one's text for as long as its code lives."""

import __future__

import ast
import functools
import inspect
import linecache
import operator
import weakref
from types import CodeType, FunctionType
from typing import Any

from .script import decode

_FUTURE_FLAGS = (
    functools.reduce(
        operator.or_,
        (getattr(__future__, name).compiler_flag for name in __future__.all_feature_names),
    )
    & ~inspect.CO_NESTED
)

# A backslash is among them because a failed attempt would repeat the warning about a bad escape.
_STATEMENT_SIGNS = frozenset(b"=;:\\")

_flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
# By cell, a reference to each of its code objects that is still alive, under the reference's id.
_alive: dict[str, dict[int, weakref.ref[CodeType]]] = {}
# The latest body of each class, by name and line. A class itself does not know its file.
_class_bodies: dict[tuple[str, int], CodeType] = {}

_getfile = inspect.getfile


def install() -> None:
    """Lets inspect find the source of a class that a cell defined."""
    inspect.getfile = getfile


def compile_cell(source: bytes, name: str) -> list[CodeType]:
    """Returns one or two pieces of code to evaluate in turn. The last gives the cell's value."""
    global _flags
    text = decode(source).replace("\r\n", "\n").replace("\r", "\n")
    lines = [f"{line}\n" for line in text.removesuffix("\n").split("\n")]
    linecache.cache[name] = (len(source), None, lines, name)
    try:
        parts = _compile(source, name, lines)
    except BaseException as error:
        del linecache.cache[name]
        # Past the parser, the compiler looks for the line in a file.
        if isinstance(error, SyntaxError) and not error.text and error.lineno:
            error.text = "".join(lines[error.lineno - 1 : error.lineno])
        raise
    _flags |= parts[0].co_flags & _FUTURE_FLAGS
    _watch(name, parts.copy())
    return parts


def _compile(source: bytes, name: str, lines: list[str]) -> list[CodeType]:
    if len(lines) == 1 and _STATEMENT_SIGNS.isdisjoint(source):
        # Most such lines are an expression, which needs no tree of Python objects.
        try:
            return [compile(source, name, "eval", _flags, True)]
        except SyntaxError:
            pass
    tree: Any = compile(source, name, "exec", _flags | ast.PyCF_ONLY_AST, True)
    last = tree.body[-1] if tree.body else None
    if not isinstance(last, ast.Expr) or _ends_in_semicolon(last, lines):
        return [compile(tree, name, "exec", _flags, True)]
    tree.body.pop()
    statements = [compile(tree, name, "exec", _flags, True)] if tree.body else []
    return [*statements, compile(ast.Expression(last.value), name, "eval", _flags, True)]


def _ends_in_semicolon(statement: ast.stmt, lines: list[str]) -> bool:
    line = lines[(statement.end_lineno or 1) - 1]
    return ";" in line and line.encode()[statement.end_col_offset :].lstrip().startswith(b";")


def _watch(name: str, codes: list[CodeType]) -> None:
    references = _alive[name] = {}

    def release(reference: weakref.ref[CodeType]) -> None:
        del references[id(reference)]
        if not references:
            del _alive[name]
            linecache.cache.pop(name, None)

    for code in codes:  # which grows
        reference = weakref.ref(code, release)
        references[id(reference)] = reference
        for constant in code.co_consts:
            if type(constant) is CodeType:
                codes.append(constant)
                if not constant.co_flags & inspect.CO_OPTIMIZED:
                    _class_bodies[constant.co_qualname, constant.co_firstlineno] = constant


def getfile(object: Any) -> str:
    """Work out which source or compiled file an object was defined in."""
    if isinstance(object, type) and object.__module__ == "__main__":
        # A method tells the cell even after the class has been defined again.
        for member in vars(object).values():
            code = member.__code__ if isinstance(member, FunctionType) else None
            own = code and code.co_qualname.startswith(f"{object.__qualname__}.")
            if code and own and code.co_filename in _alive:
                return code.co_filename
        if body := _class_bodies.get((object.__qualname__, vars(object).get("__firstlineno__", 0))):
            return body.co_filename
    return _getfile(object)
