"""Ends a run with the visible effects of python3's exit, at a fraction of the work."""

import atexit
import logging
import sys

from _ijfw import drop_threads

from . import concurrency, data, finalizers
from .errors import drop_our_frames, formatting_frames_once, say, show

_INTERRUPTED = 130
_FLUSH_FAILED = 120

# What is there before a script makes a handler.
_IDLE_HANDLERS = list(logging._handlerList)  # type: ignore[attr-defined]


def finish(error: BaseException | None) -> int:
    """Reports the exception that ended the script, cleans up, and returns the exit code."""
    code = 0 if error is None else report(error)
    if not concurrency.join_threads():
        code = code or 1
    atexit._run_exitfuncs()
    _close_log_handlers()
    drop_threads()
    code = flush_streams(code)
    finalizers.run()
    return code


def report(error: BaseException) -> int:
    """Shows the exception that ended a script, and returns the exit code."""
    if isinstance(error, SystemExit):
        return _exit_code(error)
    drop_our_frames(error)
    sys.last_exc = error
    with formatting_frames_once():
        data.describe(error)
        return _call_hook(error)


def _call_hook(error: BaseException) -> int:
    try:
        sys.excepthook(type(error), error, error.__traceback__)
    except SystemExit as request:
        return _exit_code(request)
    except BaseException as failure:
        say("Error in sys.excepthook:")
        show(failure)
        say("\nOriginal exception was:")
        show(error)
    return _INTERRUPTED if isinstance(error, KeyboardInterrupt) else 1


def _exit_code(request: SystemExit) -> int:
    if request.code is None:
        return 0
    if isinstance(request.code, int):
        return request.code & 0xFF
    say(request.code)
    return 1


def _close_log_handlers() -> None:
    """Stands in for logging's own exit hook, which the rehearsal has used up."""
    if logging._handlerList != _IDLE_HANDLERS:  # type: ignore[attr-defined]
        try:
            logging.shutdown()
        except Exception as error:
            say("Exception ignored in logging.shutdown:")
            show(error)


def flush_streams(code: int) -> int:
    """Flushes the streams that the script put in place of ours, and returns the new exit code."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name, None)
        try:
            if stream is not None and not getattr(stream, "closed", False):
                stream.flush()
        except Exception as error:
            say(f"Exception ignored on flushing sys.{name}:\n{type(error).__name__}: {error}")
            code = _FLUSH_FAILED
    return code
