"""Runs the calls of a session, one cell after another in the same __main__."""

import asyncio
import contextvars
import os
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from inspect import CO_COROUTINE
from types import CodeType
from typing import Any

from _ijfw import call

from . import (
    cells,
    data,
    display,
    functions,
    hints,
    project,
    script,
    session_databases,
    session_threads,
    shutdown,
)
from .errors import give_up_reserve

_SCRATCH = "/scratch"

is_open = False
_number = 0
_rolled_back = False
_exit_code = 0
# What `_` was last given.
_shown: object = None
_loop: asyncio.AbstractEventLoop | None = None
# One for all cells, or what a cell that awaits sets, such as decimal's precision, would be lost.
_context = contextvars.Context()


def start(number: int) -> Callable[[], None]:
    """Returns the step that opens the session, for call 0, or that runs the call's cell."""
    global _number, _rolled_back
    _number, _rolled_back = number, number > _number + 1
    return _run if number else _open


def finish(error: BaseException | None) -> int:
    """Returns the call's exit code. The error is one that escaped from our own code."""
    if error is not None:
        # The interpreter is in no known state, and leaving this way has the host roll it back.
        os._exit(_report(error) or 1)
    return _exit_code


def _open() -> None:
    global is_open
    is_open = True
    script.apply_request(call)
    if os.getcwd() != _SCRATCH:
        sys.path.append(_SCRATCH)
    # Such as of a coroutine never awaited, which would name our line that let go of an old `_`.
    warnings.filterwarnings("ignore", category=RuntimeWarning, module="_sandbox")
    # Later calls need what exit(), or a discarded wrapper of sys.stdout.buffer, would close.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        vars(stream.buffer)["close"] = stream.buffer.flush
    cells.install()
    session_threads.install()


def _run() -> None:
    global _exit_code
    # Our caller never releases an exception, so none of the cell's may reach it.
    try:
        _exit_code = 0
        if _rolled_back:
            session_databases.close_outdated()
        functions.refresh()
        returns = bool(asked := call("run.data")) and data.receive(asked)
        value = _evaluate(call("run.source"))
        _show(value)
        if returns:
            data.give(value)
    except BaseException as error:
        _exit_code = _report(error)
    session_threads.settle()
    _exit_code = shutdown.flush_streams(_exit_code)


def _report(error: BaseException) -> int:
    if isinstance(error, MemoryError):
        give_up_reserve()
    hints.report(error)
    return shutdown.report(error)


def _evaluate(source: bytes) -> object:
    namespace = sys.modules["__main__"].__dict__
    # It tells warnings apart by line, and not by cell.
    namespace.pop("__warningregistry__", None)
    if b"import" in source:
        _forget_listings()
    parts = cells.compile_cell(source, f"<call {_number}>")
    if (parts[0].co_flags | parts[-1].co_flags) & CO_COROUTINE:
        return _await(parts, namespace)
    for code in parts:
        value = _context.run(eval, code, namespace)
    return value


def _forget_listings() -> None:
    """Lets imports find new files: calls can follow each other within a tick of a folder's time."""
    project.forget()
    for folder, finder in list(sys.path_importer_cache.items()):
        if finder is None:
            del sys.path_importer_cache[folder]
        elif not folder.startswith("/lib/") and hasattr(finder, "invalidate_caches"):
            finder.invalidate_caches()


def _await(parts: list[CodeType], namespace: dict[str, Any]) -> object:
    """Runs a cell on the session's event loop, where tasks last from call to call."""
    global _loop
    if _loop is None or _loop.is_closed():
        _loop = asyncio.new_event_loop()
    asyncio.set_event_loop(_loop)
    task = _loop.create_task(_outcome(parts, namespace), context=_context)
    try:
        value, error = _loop.run_until_complete(task)
    except BaseException as failure:
        # The loop itself gave up. The rest of the cell must not run in a later call.
        task.cancel()
        with suppress(BaseException):
            _, cancellation = _loop.run_until_complete(task)
            if cancellation:
                failure.__traceback__ = cancellation.__traceback__
        raise
    if error is not None:
        raise error
    return value


async def _outcome(
    parts: list[CodeType], namespace: dict[str, Any]
) -> tuple[object, BaseException | None]:
    # Raised through the loop, an exception would collect its frames.
    try:
        for code in parts:
            value = eval(code, namespace)
            if code.co_flags & CO_COROUTINE:
                value = await value
        return value, None
    except BaseException as error:
        return None, error


def _show(value: object) -> None:
    global _shown
    if value is None:
        return
    namespace = sys.modules["__main__"].__dict__
    # A loop's throwaway variable gives way, but not a function such as gettext.
    previous = namespace.get("_")
    if previous is _shown or not callable(previous):
        namespace["_"] = _shown = value
    call("run.value", _context.run(display.describe, value).encode("utf-8", "backslashreplace"))
