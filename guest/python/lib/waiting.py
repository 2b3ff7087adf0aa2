"""Waits for descriptors without holding up the other threads.

The host's poll stops the whole interpreter. A thread that is alone can use it
for the whole wait. Among others it looks, and sleeps a little between looks.
"""

import _thread
import math
import os
import select
import selectors
import sys
import time
from collections.abc import Buffer, Callable, Iterator
from typing import Any

from _ijfw import call

# A pause is a share of the time waited so far, so an answer is noticed at most that much late.
_SHARE, _SHORTEST, _LONGEST = 1 / 8, 0.0001, 0.02

_select, host_poll = select.select, select.poll


def alone() -> bool:
    """Reports whether there is no other thread, not even one that has yet to run."""
    return _thread._count() == 0 and len(sys._current_exceptions()) == 1


def turns(timeout: float | None) -> Iterator[tuple[float | None, float]]:
    """Yields how long to let the host wait, and then how long to sleep, until the time is up."""
    began = now = time.monotonic()
    end = math.inf if timeout is None else began + timeout
    while now < end and not alone():
        yield 0, min(max((now - began) * _SHARE, _SHORTEST), _LONGEST, end - now)
        now = time.monotonic()
    yield None if timeout is None else max(0, end - now), 0


def _wait(look: Callable[[float | None], Any], timeout: float | None) -> Any:
    for wait, pause in turns(timeout):
        if any(found := look(wait)) or not pause:
            break
        time.sleep(pause)
    return found


def ready(fd: int, timeout: float | None = None, *, writing: bool = False) -> bool:
    """Waits until fd can be read, or written, and reports whether that was in time."""
    poll = Poll()
    poll.register(fd, select.POLLOUT if writing else select.POLLIN)
    return bool(poll.poll(None if timeout is None else max(0, timeout) * 1000))


def write(fd: int, data: Buffer) -> int:
    """Writes all of data to a pipe, as a blocking write does."""
    rest = whole = memoryview(data).cast("B")
    while rest:
        try:
            rest = rest[os.write(fd, rest) :]
        except BlockingIOError:
            ready(fd, writing=True)
    return len(whole)


def failure(fd: int) -> str:
    """Returns why the host's end of a pipe failed, after EIO or EPIPE, or nothing."""
    return call("pipe.failure", fd).decode(errors="replace")


class Poll:
    """A polling object, as select.poll returns."""

    def __init__(self) -> None:
        self._poll = poll = host_poll()
        self.register, self.modify, self.unregister = poll.register, poll.modify, poll.unregister

    def poll(self, timeout: float | None = None, /) -> list[tuple[int, int]]:
        """Polls the set of registered file descriptors."""
        if alone() or not isinstance(timeout, int | float | None):
            return self._poll.poll(timeout)
        seconds = None if timeout is None or timeout < 0 else timeout / 1000
        return list(_wait(lambda wait: self._poll.poll(wait and wait * 1000), seconds))


class _Selecting:
    """Holds select, since a bound method, like a built-in, does not bind again in a class."""

    def select(self, rlist: Any, wlist: Any, xlist: Any, timeout: Any = None, /) -> Any:
        """Wait until one or more file descriptors are ready for some kind of I/O."""
        if alone() or not (timeout is None or (isinstance(timeout, int | float) and timeout > 0)):
            return _select(rlist, wlist, xlist, timeout)
        lists = list(rlist), list(wlist), list(xlist)
        return _wait(lambda wait: _select(*lists, wait), timeout)


def install() -> None:
    """Puts these waits in place of those of select and selectors."""
    vars(select).update(select=_Selecting().select, poll=Poll, PIPE_BUF=4096)
    selectors.SelectSelector._select = select.select  # type: ignore[attr-defined]
    selectors.PollSelector._selector_cls = Poll  # type: ignore[attr-defined]
