"""Writes to the script's stderr, whatever the script has done to it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from traceback import FrameSummary, StackSummary
from types import TracebackType

OUR_FOLDER = __file__.rpartition("/")[0] + "/"
_LONGEST_CHAIN = 16

_reserve = bytearray(768 << 10)


def give_up_reserve() -> None:
    """Frees some memory, so that a full heap has room for a traceback."""
    _reserve.clear()


def chain(error: BaseException) -> Iterator[BaseException]:
    """Yields an exception and then, up to a point, its members and causes."""
    pending = [error]
    for _ in range(_LONGEST_CHAIN):
        if not pending:
            return
        link = pending.pop(0)
        yield link
        if isinstance(link, BaseExceptionGroup):
            pending += link.exceptions
        if (earlier := link.__cause__ or link.__context__) is not None:
            pending.append(earlier)


def drop_our_frames(error: BaseException) -> None:
    """Leaves only the frames of the script and its libraries in the tracebacks."""
    error.__traceback__ = _skip_our_loop(_skip_ours(error.__traceback__))
    for link in chain(error):
        entry = link.__traceback__ = _skip_ours(link.__traceback__)
        while entry:
            following = _skip_ours(entry.tb_next)
            if following is not entry.tb_next:  # setting it walks the rest of the list
                entry.tb_next = following
            entry = following


def _skip_our_loop(first: TracebackType | None) -> TracebackType | None:
    """Passes the event loop that runs a script which awaits outside any function."""
    entry = first
    while entry and "/asyncio/" in entry.tb_frame.f_code.co_filename:
        if (entry := entry.tb_next) and entry.tb_frame.f_code.co_name == "<module>":
            return entry if first and first.tb_frame.f_code.co_name == "run" else first
    return first


def _skip_ours(entry: TracebackType | None) -> TracebackType | None:
    while entry and entry.tb_frame.f_code.co_filename.startswith(OUR_FOLDER):
        entry = entry.tb_next
    return entry


@contextmanager
def formatting_frames_once() -> Iterator[None]:
    """Has tracebacks reuse the text of a frame. Python parses the line of each, even of the
    thousands in a recursion that it then leaves out."""
    original = StackSummary.format_frame_summary
    texts: dict[tuple[object, ...], str] = {}

    def remembering(stack: StackSummary, frame: FrameSummary, **options: bool) -> str:
        if frame.locals:
            return original(stack, frame, **options)
        span = frame.lineno, frame.end_lineno, frame.colno, frame.end_colno
        key = frame.filename, frame.name, frame.line, span, options.get("colorize", False)
        if key not in texts:
            texts[key] = original(stack, frame, **options)
        return texts[key]

    StackSummary.format_frame_summary = remembering  # type: ignore[assignment]
    try:
        yield
    finally:
        StackSummary.format_frame_summary = original  # type: ignore[method-assign]


def show(error: BaseException) -> None:
    """Prints an exception with its traceback, bypassing the script's own hook."""
    drop_our_frames(error)
    sys.__excepthook__(type(error), error, error.__traceback__)


def say(message: object) -> None:
    """Prints a line, unless the stream is closed or broken."""
    with suppress(Exception):
        print(message, file=sys.stderr or sys.__stderr__)
