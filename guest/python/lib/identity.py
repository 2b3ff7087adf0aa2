"""The functions of os that speak of the user and the process. There is one of each."""

import errno
import operator
import os
import signal
from collections.abc import Callable

USER_ID = 1000  # IJFW_USER in files.h
USER_NAME = "sandbox"
_PARENT = 1

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]


def _constant(name: str, value: object) -> Callable[[], object]:
    def get() -> object:
        return value

    get.__name__ = get.__qualname__ = name
    return get


def _error(number: int, *path: object) -> OSError:
    return OSError(number, os.strerror(number), *path)


def getgroups() -> list[int]:
    """Return list of supplemental group IDs for the process."""
    return [USER_ID]


def chown(
    path: Path | int, uid: int, gid: int, *, dir_fd: int | None = None, follow_symlinks: bool = True
) -> None:
    """Change the owner and group id of path. Only the present ones are permitted."""
    os.stat(path, dir_fd=dir_fd, follow_symlinks=follow_symlinks)
    if not {operator.index(uid), operator.index(gid)} <= {-1, USER_ID}:
        raise _error(errno.EPERM, path)


def fchown(fd: int, uid: int, gid: int) -> None:
    """Change the owner and group id of an open file."""
    chown(fd, uid, gid)


def lchown(path: Path, uid: int, gid: int) -> None:
    """Change the owner and group id of path, without following a link."""
    chown(path, uid, gid, follow_symlinks=False)


def kill(pid: int, number: int, /) -> None:
    """Send a signal to a process. The script's own is the only one."""
    if pid not in (0, os.getpid()):
        raise _error(errno.ESRCH)
    if number:
        signal.raise_signal(number)


def get_terminal_size(fd: int = 1, /) -> os.terminal_size:
    """Return the size of the terminal window. No descriptor is a terminal."""
    os.fstat(fd)
    raise _error(errno.ENOTTY)


def sched_getaffinity(_pid: int, /) -> set[int]:
    """Return the set of CPUs that the process may use."""
    return {0}


FUNCTIONS: tuple[Callable[..., object], ...] = (
    *(_constant(name, USER_ID) for name in ("getuid", "geteuid", "getgid", "getegid")),
    _constant("getlogin", USER_NAME),
    _constant("getppid", _PARENT),
    chown,
    fchown,
    get_terminal_size,
    getgroups,
    kill,
    lchown,
    sched_getaffinity,
)
