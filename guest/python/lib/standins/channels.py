"""The semaphores and pipes of multiprocessing, between threads that pass for processes.

A thread gives way only at a call or at the end of a loop, so the short steps
below that have neither need no lock.
"""

import _thread
import errno
import itertools
import os
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from types import ModuleType
from typing import NoReturn

from .. import interrupts
from . import provide

_RECURSIVE = 0
# A sender waits while this much is unread. It is more than Linux buffers.
_CAPACITY = 256 << 10
_HEADER_SIZE = 4

# The ids of the processes that have ended.
ended: set[int] = set()


class Awaited:
    """Something whose change a thread can wait for."""

    def __init__(self) -> None:
        self.bells: list[_thread.LockType] = []

    def ring(self) -> None:
        """Wakes those who wait, to look again."""
        for bell in self.bells.copy():
            with suppress(RuntimeError):  # woken already
                bell.release()


# Rung when a process ends, as it may have been about to ring something else.
everyone = Awaited()


def wait_until(
    done: Callable[[], object], sources: Iterable[Awaited], timeout: float | None
) -> bool:
    """Reports whether done() came true in time. It can only do so when a source rings."""
    if done():
        return True
    if timeout is not None and timeout <= 0:
        return False
    deadline = None if timeout is None else time.monotonic() + timeout
    bell = _thread.allocate_lock()
    lists = [source.bells for source in (*sources, everyone)]
    for bells in lists:
        bells.append(bell)
    try:
        while True:
            interrupts.leave_if_due()
            if os.getpid() in ended:
                raise SystemExit
            if not bell.acquire(
                timeout=-1 if deadline is None else max(deadline - time.monotonic(), 0)
            ):
                return bool(done())
            if done():
                return True
    finally:
        for bells in lists:
            bells.remove(bell)


interrupts.WAKERS[wait_until.__code__] = lambda names: names["bell"].release()


class SemLock(Awaited):
    """Semaphore/Mutex type"""

    SEM_VALUE_MAX = 2**31 - 1
    handle = 0
    name = None

    def __init__(self, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> None:
        super().__init__()
        if value < 0:
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
        self.kind, self.maxvalue = kind, maxvalue
        self._value, self._held, self._owner = value, 0, 0

    def _take(self) -> bool:
        me = _thread.get_ident()
        if self._value <= 0:
            return False
        self._value -= 1
        self._held += 1
        self._owner = me
        return True

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        if self.kind == _RECURSIVE and self._is_mine():
            self._held += 1
            return True
        return wait_until(self._take, (self,), timeout if block else 0)

    def release(self) -> None:
        if self.kind == _RECURSIVE:
            if not self._is_mine():
                raise AssertionError("attempt to release recursive lock not owned by thread")
            if self._held > 1:
                self._held -= 1
                return
        elif self._value >= self.maxvalue:
            raise ValueError("semaphore or lock released too many times")
        self._value += 1
        self._held -= 1
        if self.bells:
            self.ring()

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *_error: object) -> None:
        self.release()

    def __reduce__(self) -> NoReturn:
        raise TypeError("cannot pickle '_multiprocessing.SemLock' object")

    def _count(self) -> int:
        return self._held

    def _is_mine(self) -> bool:
        return self._owner == _thread.get_ident() and self._held > 0

    def _get_value(self) -> int:
        return self._value

    def _is_zero(self) -> bool:
        return self._value == 0


def sem_unlink(name: str, /) -> None:
    """Removes a semaphore's name. None has one."""
    raise OSError(errno.ENOENT, os.strerror(errno.ENOENT))


def fill_semaphores(module: ModuleType) -> None:
    """Fills _multiprocessing."""
    provide(module, SemLock, sem_unlink)
    vars(module)["flags"] = {}


class End(Awaited):
    """One end of a two-way pipe of whole messages."""

    # Above every descriptor, so that no call of os takes one for a file.
    _numbers = itertools.count(1 << 20)

    def __init__(self, peer: "End | None" = None) -> None:
        super().__init__()
        self.number = next(self._numbers)
        self.users = 0
        self._inbox: deque[bytes] = deque()
        self._unread = 0
        self.peer: End = peer or End(self)

    def let_go(self) -> None:
        """Counts one user less."""
        self.users -= 1
        if not self.users:
            self._inbox.clear()
            self.ring()
            self.peer.ring()

    def is_ready(self) -> bool:
        """Reports whether receive() would return or raise at once."""
        return bool(self._inbox) or not self.peer.users

    def send(self, message: bytes, *, wait: bool = True) -> None:
        """Delivers a message to the other end."""
        peer = self.peer
        if wait:
            wait_until(lambda: peer._unread < _CAPACITY or not peer.users, (peer,), None)
        if not peer.users:
            raise OSError(errno.EPIPE, os.strerror(errno.EPIPE))
        size = len(message) + _HEADER_SIZE
        peer._unread += size
        peer._inbox.append(message)
        peer.ring()

    def receive(self) -> bytes:
        """Returns the next message, or raises EOFError once there can be none."""
        while True:
            wait_until(self.is_ready, (self,), None)
            try:
                message = self._inbox.popleft()
            except IndexError:
                if self.peer.users:  # another thread was first
                    continue
                raise EOFError from None
            size = len(message) + _HEADER_SIZE
            self._unread -= size
            if self._unread < _CAPACITY <= self._unread + size:
                self.ring()
            return message
