"""Fits asyncio, threading and subprocess to the sandbox."""

import _thread
import concurrent.futures.thread  # noqa: F401 - registers its exit hook
import threading

from . import event_loop, programs, waiting, web, web_tls

# What is there without any thread having started.
_IDLE_HOOKS = len(threading._threading_atexits)  # type: ignore[attr-defined]


def apply() -> None:
    """Runs at boot, before the common modules are imported."""
    waiting.install()
    event_loop.install()
    programs.install()
    web.install()
    web_tls.install()
    # With no kernel beneath, a thread has just the one number.
    vars(threading)["get_native_id"] = vars(_thread)["get_native_id"] = threading.get_ident
    threading.Thread.native_id = threading.Thread.ident  # type: ignore[method-assign]


def join_threads() -> bool:
    """Waits for the threads that are not daemons, and reports whether they all ended."""
    hooks = threading._threading_atexits  # type: ignore[attr-defined]
    if len(threading._active) == 1 and len(hooks) == _IDLE_HOOKS:  # type: ignore[attr-defined]
        return True
    # This prints the error of a wait that can never end, and goes on.
    threading._shutdown()  # type: ignore[attr-defined]
    return not any(thread.is_alive() and not thread.daemon for thread in threading.enumerate())
