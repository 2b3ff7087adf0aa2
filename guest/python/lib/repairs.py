"""Corrects the functions that give wrong answers on WASI."""

import os
import posix
import time


def apply() -> None:
    """Puts the corrected functions in place."""
    os.times = posix.times = times


def times() -> os.times_result:
    """Return a collection containing process timing information."""
    # wasi-libc counts nanoseconds here, which CPython takes for clock ticks.
    return os.times_result((time.process_time(), 0.0, 0.0, 0.0, time.monotonic()))
