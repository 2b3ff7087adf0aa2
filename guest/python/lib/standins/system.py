"""Completes os, time and select.

The calls that programs test for, and can do without, stay absent: those that only
Linux has, and lockf, mkfifo, mknod and sendfile.
"""

import _thread
import errno
import gc
import operator
import os
import posix
import select
import threading
import time
from collections.abc import Callable
from types import ModuleType
from typing import NoReturn

from _ijfw import call

from . import add_constants, provide, refuse

_LACKS = {
    "processes": """
        execv execve fork forkpty posix_spawn posix_spawnp setpgid setpgrp setsid spawnl
        spawnle spawnlp spawnlpe spawnv spawnve spawnvp spawnvpe
    """,
    "terminal": "grantpt login_tty openpty posix_openpt ptsname tcgetpgrp tcsetpgrp unlockpt",
    "such call": """
        chroot fchdir getloadavg sched_get_priority_max sched_get_priority_min setpriority
    """,
    "other users": "initgroups setegid seteuid setgid setgroups setregid setreuid setuid",
}
_STOPPED, _CORE, _CONTINUED = 0x7F, 0x80, 0xFFFF
_GROUP = os.getpid()

_niceness = 0
_clock_info: Callable[..., object] = time.get_clock_info


def register_at_fork(**hooks: Callable[[], object]) -> None:
    """Register callables to be called when forking, which never happens."""


def _childless(name: str) -> Callable[..., NoReturn]:
    def wait(*_args: int, **_options: int) -> NoReturn:
        raise OSError(errno.ECHILD, os.strerror(errno.ECHILD))

    wait.__name__ = wait.__qualname__ = name
    return wait


def waitstatus_to_exitcode(status: int) -> int:
    """Convert a wait status to an exit code."""
    if os.WIFEXITED(status):
        return os.WEXITSTATUS(status)
    if os.WIFSIGNALED(status):
        return -os.WTERMSIG(status)
    raise ValueError(f"process stopped by delivery of signal {os.WSTOPSIG(status)}")


def nice(increment: int, /) -> int:
    """Add increment to the priority of the process and return the new priority."""
    global _niceness
    if increment < 0:
        raise OSError(errno.EPERM, os.strerror(errno.EPERM))
    _niceness = min(_niceness + increment, 19)
    return _niceness


def ttyname(fd: int, /) -> str:
    """Return the name of the terminal device connected to fd. None is a terminal."""
    os.fstat(fd)
    raise OSError(errno.ENOTTY, os.strerror(errno.ENOTTY))


def _unsigned(number: int, bits: int) -> int:
    if not 0 <= operator.index(number) < 1 << bits:
        raise OverflowError(f"{number} does not fit in {bits} bits without a sign")
    return number


def major(device: int, /) -> int:
    """Extracts a device major number from a raw device number."""
    return _unsigned(device, 64) >> 8 & 0xFFF | device >> 32 & 0xFFFFF000


def minor(device: int, /) -> int:
    """Extracts a device minor number from a raw device number."""
    return _unsigned(device, 64) & 0xFF | device >> 12 & 0xFFFFFF00


def makedev(major: int, minor: int, /) -> int:
    """Composes a raw device number from the major and minor device numbers."""
    major, minor = _unsigned(major, 32), _unsigned(minor, 32)
    return (major & 0xFFF) << 8 | (major & ~0xFFF) << 32 | minor & 0xFF | (minor & ~0xFF) << 12


_ONE_LINERS: dict[str, Callable[..., object]] = {
    "WCOREDUMP": lambda status: bool(status & _CORE),
    "WEXITSTATUS": lambda status: status >> 8 & 0xFF,
    "WIFCONTINUED": lambda status: status == _CONTINUED,
    "WIFEXITED": lambda status: status & _STOPPED == 0,
    "WIFSIGNALED": lambda status: status & _STOPPED not in (0, _STOPPED),
    "WIFSTOPPED": lambda status: status & 0xFF == _STOPPED,
    "WSTOPSIG": lambda status: status >> 8 & 0xFF,
    "WTERMSIG": lambda status: status & _STOPPED,
    "ctermid": lambda: "/dev/tty",
    "getgrouplist": lambda _user, group: [group],
    "getpgid": lambda _pid: _GROUP,
    "getpgrp": lambda: _GROUP,
    "getpriority": lambda _which, _who: _niceness,
    "getrandom": lambda size, flags=0: os.urandom(size),
    "getsid": lambda _pid: _GROUP,
    "sync": lambda: None,  # every write has reached the host already
}


def process_time_ns() -> int:
    """Process time for profiling as nanoseconds."""
    return int(call("run.busy"))  # libc's would count the sleeps too


def process_time() -> float:
    """Process time for profiling: sum of the kernel and user-space CPU time."""
    return process_time_ns() / 1e9


def thread_time_ns() -> int:
    """Thread time for profiling as nanoseconds."""
    if threading.current_thread() is not threading.main_thread() or threading.active_count() > 1:
        raise OSError(errno.ENOTSUP, "the sandbox does not measure threads apart; use process_time")
    return process_time_ns()


def thread_time() -> float:
    """Thread time for profiling: sum of the kernel and user-space CPU time."""
    return thread_time_ns() / 1e9


# By Linux's numbers. WASI's are addresses.
_CLOCKS: dict[str, tuple[int, Callable[[], int]]] = {
    "CLOCK_REALTIME": (0, time.time_ns),
    "CLOCK_MONOTONIC": (1, time.monotonic_ns),
    "CLOCK_PROCESS_CPUTIME_ID": (2, process_time_ns),
    "CLOCK_THREAD_CPUTIME_ID": (3, thread_time_ns),
    "CLOCK_MONOTONIC_RAW": (4, time.monotonic_ns),
    "CLOCK_BOOTTIME": (7, time.monotonic_ns),
    "CLOCK_TAI": (11, time.time_ns),
}
_READERS = dict(_CLOCKS.values())


def clock_gettime_ns(clock: int, /) -> int:
    """Return the time of the specified clock as nanoseconds."""
    if operator.index(clock) not in _READERS:
        raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
    return _READERS[clock]()


def clock_gettime(clock: int, /) -> float:
    """Return the time of the specified clock as a float."""
    return clock_gettime_ns(clock) / 1e9


def clock_getres(clock: int, /) -> float:
    """Return the resolution of the specified clock."""
    clock_gettime_ns(clock)
    return time.get_clock_info("monotonic").resolution


def get_clock_info(name: str, /) -> object:
    """Get information of the given clock."""
    return _clock_info("process_time" if name == "thread_time" else name)


def install() -> None:
    """Adds what the three modules lack."""
    # Libraries hand this method to register_at_fork, so it has to exist, though it is never called.
    for lock in (_thread.LockType, _thread.RLock):
        gc.get_referents(vars(lock))[0]["_at_fork_reinit"] = lambda _lock: None
    added = ModuleType("posix")
    add_constants(added)
    vars(added).update(O_FSYNC=os.O_SYNC, O_LARGEFILE=0, O_NDELAY=os.O_NONBLOCK, O_NOATIME=0)
    for name, function in _ONE_LINERS.items():
        function.__name__ = function.__qualname__ = name
    provide(added, *_ONE_LINERS.values(), *map(_childless, ("wait3", "wait4")))
    provide(added, major, makedev, minor, nice, register_at_fork, ttyname, waitstatus_to_exitcode)
    added.__name__ = "os"
    for lack, names in _LACKS.items():
        refuse(added, names, lack)
    for name in sorted(vars(added).keys() - vars(os).keys()):
        vars(os)[name] = vars(posix)[name] = vars(added)[name]
        os.__all__.append(name)

    vars(time).update({name: number for name, (number, _) in _CLOCKS.items()})
    provide(time, clock_getres, clock_gettime, clock_gettime_ns, thread_time, thread_time_ns)
    provide(time, get_clock_info, process_time, process_time_ns)
    refuse(time, "clock_settime clock_settime_ns", "clock that can be set")
    add_constants(select)
