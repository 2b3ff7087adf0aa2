"""Descriptor flags and advisory locks.

A lock is checked only against the script's own open files: programs outside the
sandbox neither see it nor hold it up.
"""

import errno
import os
import time
from typing import NoReturn, Protocol

from _ijfw import descriptor_flags, try_lock

F_GETFD, F_SETFD, F_GETFL, F_SETFL = 1, 2, 3, 4
FD_CLOEXEC = 1
LOCK_SH, LOCK_EX, LOCK_NB, LOCK_UN = 1, 2, 4, 8


class _File(Protocol):
    def fileno(self) -> int: ...


def _number(file: int | _File) -> int:
    if isinstance(file, int):
        fd = file
    elif hasattr(file, "fileno"):
        fd = file.fileno()
    else:
        raise TypeError("argument must be an int, or have a fileno() method.")
    if fd < 0:
        raise ValueError(f"file descriptor cannot be a negative integer ({fd})")
    os.fstat(fd)
    return fd


def fcntl(fd: int | _File, cmd: int, arg: int = 0, /) -> int:
    """Get or set the flags of a descriptor."""
    number = _number(fd)
    if cmd == F_GETFD:
        return FD_CLOEXEC
    if cmd == F_GETFL:
        return descriptor_flags(number)
    if cmd == F_SETFL:
        os.set_blocking(number, not arg & os.O_NONBLOCK)
    elif cmd != F_SETFD:  # which matters only to exec
        raise OSError(errno.EINVAL, f"fcntl command {cmd} is not supported in the sandbox")
    return 0


def ioctl(fd: int | _File, _request: int, *_args: object) -> NoReturn:
    """Control a device. No descriptor is one that can be controlled."""
    _number(fd)
    raise OSError(errno.ENOTTY, os.strerror(errno.ENOTTY))


def flock(fd: int | _File, operation: int, /) -> None:
    """Lock or unlock a whole file."""
    number, kind = _number(fd), operation & ~LOCK_NB
    if kind not in (LOCK_SH, LOCK_EX, LOCK_UN):
        raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
    while not try_lock(number, kind):
        if operation & LOCK_NB:
            raise OSError(errno.EAGAIN, os.strerror(errno.EAGAIN))
        time.sleep(0.001)


def lockf(fd: int | _File, cmd: int, _len: int = 0, _start: int = 0, _whence: int = 0, /) -> None:
    """Lock or unlock part of a file. Such locks never conflict within one process."""
    _number(fd)
    if cmd != LOCK_UN and not cmd & (LOCK_SH | LOCK_EX):
        raise ValueError("unrecognized lockf argument")
