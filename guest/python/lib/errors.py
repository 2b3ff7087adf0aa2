"""Writes to the script's stderr, whatever the script has done to it."""

import sys
from contextlib import suppress

_OUR_FOLDER = __file__.rpartition("/")[0] + "/"


def drop_our_frames(error: BaseException) -> None:
    """Makes the traceback start in the script."""
    entry = error.__traceback__
    while entry and entry.tb_frame.f_code.co_filename.startswith(_OUR_FOLDER):
        entry = entry.tb_next
    error.__traceback__ = entry


def show(error: BaseException) -> None:
    """Prints an exception with its traceback, bypassing the script's own hook."""
    drop_our_frames(error)
    sys.__excepthook__(type(error), error, error.__traceback__)


def say(message: object) -> None:
    """Prints a line, unless the stream is closed or broken."""
    with suppress(Exception):
        print(message, file=sys.stderr or sys.__stderr__)
