"""Leaves no thread running when a call ends, because the host keeps no native stack.

Ordinary threads and the work of pools are waited for. A pool's workers then
retire, and it starts new ones when it is next used.
"""

import os
import queue
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from concurrent.futures import thread as pools
from contextlib import suppress
from typing import Any

from _ijfw import call

from . import alarms, interrupts, programs

_NAMED = 5

_unfinished: set[Future[Any]] = set()
# The threads that work for a pool, and a way to it.
_workers: dict[threading.Thread, Callable[[], ThreadPoolExecutor | None]] = {}
_worker = pools._worker


class _WorkItem(pools._WorkItem[Any]):
    def __init__(self, future: Future[Any], *task: Any) -> None:
        super().__init__(future, *task)
        _unfinished.add(future)
        future.add_done_callback(_unfinished.discard)


def _work(pool: Callable[[], ThreadPoolExecutor | None], *rest: Any) -> None:
    worker: Any = _worker
    _workers[threading.current_thread()] = pool
    # A worker that finds its pool gone leaves without shutting it down.
    worker(lambda: None if interrupts.under_way else pool(), *rest)
    if not interrupts.under_way:
        del _workers[threading.current_thread()]


def install() -> None:
    """Adjusts pools and waits, before any cell can have taken a reference to them."""
    vars(pools).update(_WorkItem=_WorkItem, _worker=_work)
    interrupts.install()


def settle() -> None:
    """Returns once the main thread is the only one."""
    if not interrupts.others_exist():
        return
    with suppress(RuntimeError):  # a deadlock: they wait for what only a later call could do
        _wait()
    programs.end()
    alarms.setitimer(alarms.ITIMER_REAL, 0)
    names = [thread.name for thread in _others()]
    if _unfinished:
        names.append("the work of a ThreadPoolExecutor")
    if not interrupts.end_threads(_dismiss_workers):
        _warn("a thread could not be ended, so the call was undone", names)
        os._exit(1)
    for pool in {reference() for reference in _workers.values()}:
        if pool:
            _reset(pool)
    _workers.clear()
    if names:
        _warn("threads cannot outlive a call, so these were ended", names)


def _others() -> list[threading.Thread]:
    main = threading.main_thread()
    return [t for t in threading.enumerate() if t is not main and t not in _workers]


def _wait() -> None:
    while True:
        # A new worker has to run before it is known as one.
        interrupts.give_way()
        if thread := next((thread for thread in _others() if not thread.daemon), None):
            thread.join()
        elif _unfinished:
            with suppress(CancelledError):
                _unfinished.copy().pop().exception()
        else:
            return


def _dismiss_workers() -> None:
    for work in list(pools._threads_queues.values()):
        work.put(None)


def _reset(pool: Any) -> None:
    for thread in pool._threads:
        pools._threads_queues.pop(thread, None)  # type: ignore[attr-defined]
    pool._threads.clear()
    pool._idle_semaphore = threading.Semaphore(0)
    with suppress(queue.Empty):
        while True:
            if item := pool._work_queue.get_nowait():
                item.future.cancel()


def _warn(message: str, names: list[str]) -> None:
    listed = ", ".join(names[:_NAMED]) or "unnamed"
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    call("run.warn", f"{message}: {listed}{more}".encode(errors="replace"))
