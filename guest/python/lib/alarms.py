"""The signals that a script sends itself, at once or through a timer that a thread keeps."""

import _signal  # type: ignore[import-not-found]
import _thread
import enum
import errno
import math
import os
import signal
import time
from collections.abc import Iterable

from _ijfw import wake_main

from .standins import refuse

ITIMER_REAL = 0
_HARMLESS = (signal.SIGCHLD, signal.SIGCONT, signal.SIGURG, signal.SIGWINCH)
_KILLED = 128  # a shell adds the signal's number

Sigmasks = enum.IntEnum("Sigmasks", "SIG_BLOCK SIG_UNBLOCK SIG_SETMASK", start=0)

_raise_signal = signal.raise_signal
# One mask for all threads, as only the main one handles signals.
_blocked: set[int] = set()
_pending: set[int] = set()


class ItimerError(OSError):
    """A timer cannot be set."""


class _Timer:
    def __init__(self, seconds: float, interval: float) -> None:
        self.due, self.interval = time.monotonic() + seconds, interval
        self.cancelled = _thread.allocate_lock()
        self.cancelled.acquire()

    def left(self) -> float:
        return max(0.0, self.due - time.monotonic())

    def run(self) -> None:
        while not self.cancelled.acquire(timeout=self.left()) and self is _timer:
            self.due = time.monotonic() + self.interval
            if signal.SIGALRM in _blocked or signal.getsignal(signal.SIGALRM) == signal.SIG_DFL:
                raise_signal(signal.SIGALRM)
            else:
                _thread.interrupt_main(signal.SIGALRM)
                wake_main()
            if not self.interval:
                return


_timer: _Timer | None = None


def raise_signal(number: int, /) -> None:
    """Send a signal to the executing process."""
    if number in _blocked:
        _pending.add(number)
        return
    # libc would abort, which the host takes for a crash of the interpreter.
    fatal = 0 < number < signal.NSIG and number not in _HARMLESS
    if fatal and signal.getsignal(number) == signal.SIG_DFL:
        os._exit(_KILLED + number)
    _raise_signal(number)


def _named(numbers: Iterable[int]) -> set[int]:
    return {signal.Signals(n) if n in signal.Signals else n for n in numbers}


def valid_signals() -> set[int]:
    """Return a set of valid signal numbers on this platform."""
    return _named(range(1, signal.NSIG)) - {32, 33}  # which threads would use


def sigpending() -> set[int]:
    """Examine pending signals."""
    return _named(_pending)


def pthread_sigmask(how: int, mask: Iterable[int], /) -> set[int]:
    """Fetch and/or change the signal mask."""
    if how not in Sigmasks:
        raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
    previous, numbers = _named(_blocked), set(mask) - {signal.SIGKILL, signal.SIGSTOP}
    for number in numbers:
        if not 0 < number < signal.NSIG:
            raise ValueError(f"signal number {number} out of range [1; {signal.NSIG - 1}]")
    if how == Sigmasks.SIG_SETMASK:
        _blocked.clear()
    (_blocked.difference_update if how == Sigmasks.SIG_UNBLOCK else _blocked.update)(numbers)
    for number in sorted(_pending - _blocked):
        _pending.remove(number)
        raise_signal(number)
    return previous


def siginterrupt(number: int, flag: bool, /) -> None:
    """Change system call restart behaviour. Python restarts its calls either way."""


def getitimer(which: int, /) -> tuple[float, float]:
    """Returns current value of given itimer."""
    if which != ITIMER_REAL:
        raise ItimerError(errno.EINVAL, "the sandbox has only ITIMER_REAL")
    return (_timer.left(), _timer.interval) if _timer else (0.0, 0.0)


def setitimer(which: int, seconds: float, interval: float = 0.0, /) -> tuple[float, float]:
    """Sets given itimer, and returns its old delay and interval."""
    global _timer
    previous = getitimer(which)
    if seconds < 0 or interval < 0:
        raise ItimerError(errno.EINVAL, "Invalid argument")
    if _timer:
        _timer.cancelled.release()
    _timer = None
    if seconds:
        _timer = _Timer(seconds, float(interval))
        _thread.start_new_thread(_timer.run, ())
    return previous


def alarm(seconds: int, /) -> int:
    """Arrange for SIGALRM to arrive after the given number of seconds."""
    return math.ceil(setitimer(ITIMER_REAL, seconds)[0])


def install() -> None:
    """Adds the timers and the mask to the module signal."""
    refuse(signal, "pause pthread_kill sigtimedwait sigwait sigwaitinfo", "signals from outside")
    vars(signal).update(Sigmasks.__members__)
    masks = (Sigmasks, pthread_sigmask, siginterrupt, sigpending, valid_signals)
    for module in (signal, _signal):
        vars(module)["ITIMER_REAL"] = ITIMER_REAL
        for member in (ItimerError, alarm, getitimer, raise_signal, setitimer, *masks):
            member.__module__ = "signal"
            vars(module)[member.__name__] = member
