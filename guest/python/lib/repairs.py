"""Corrects the functions that give wrong answers on WASI."""

import importlib
import os
import posix
import time


def apply() -> None:
    """Puts the corrected functions in place."""
    os.times = posix.times = times
    _correct_sysconfig()


def after_environment() -> None:
    """Applies the variables that python3 reads when it starts."""
    if b"TZ" in os.environb and hasattr(time, "tzset"):
        time.tzset()


def _correct_sysconfig() -> None:
    variables = importlib.import_module("_sysconfigdata__wasi_wasm32-wasi").build_time_vars
    variables["TZPATH"] = "/lib/zoneinfo"


def times() -> os.times_result:
    """Return a collection containing process timing information."""
    # wasi-libc counts nanoseconds here, which CPython takes for clock ticks.
    return os.times_result((time.process_time(), 0.0, 0.0, 0.0, time.monotonic()))
