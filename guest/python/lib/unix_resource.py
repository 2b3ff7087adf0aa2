"""Resource usage. The limits that count are the host's, which a script cannot change."""

import time
from typing import NamedTuple

from _ijfw import memory_size

RUSAGE_SELF, RUSAGE_CHILDREN = 0, -1
RLIM_INFINITY = -1
RLIMIT_CPU, RLIMIT_FSIZE, RLIMIT_DATA, RLIMIT_STACK, RLIMIT_CORE = range(5)
RLIMIT_RSS, RLIMIT_NPROC, RLIMIT_NOFILE, RLIMIT_MEMLOCK, RLIMIT_AS = range(5, 10)

error = OSError

_FIXED = {RLIMIT_CORE: 0, RLIMIT_NPROC: 0, RLIMIT_NOFILE: 256}
# Scripts raise these to make room for themselves, so setting them is noted and no error.
_ADVISORY = {RLIMIT_STACK: (8 << 20, RLIM_INFINITY)}


class struct_rusage(NamedTuple):
    """What getrusage returns. Only the first and third fields are measured."""

    ru_utime: float = 0.0
    ru_stime: float = 0.0
    ru_maxrss: int = 0
    ru_ixrss: int = 0
    ru_idrss: int = 0
    ru_isrss: int = 0
    ru_minflt: int = 0
    ru_majflt: int = 0
    ru_nswap: int = 0
    ru_inblock: int = 0
    ru_oublock: int = 0
    ru_msgsnd: int = 0
    ru_msgrcv: int = 0
    ru_nsignals: int = 0
    ru_nvcsw: int = 0
    ru_nivcsw: int = 0


def getpagesize() -> int:
    """Return the size of a page of memory."""
    return 64 << 10


def getrusage(who: int, /) -> struct_rusage:
    """Return the time used, and the most memory held, in KiB."""
    if who == RUSAGE_CHILDREN:
        return struct_rusage()
    if who != RUSAGE_SELF:
        raise ValueError("invalid who parameter")
    return struct_rusage(ru_utime=time.process_time(), ru_maxrss=memory_size() >> 10)


def getrlimit(resource: int, /) -> tuple[int, int]:
    """Return the soft and the hard limit. The run's time, memory and disk do not show."""
    if resource not in range(RLIMIT_AS + 1):
        raise ValueError("invalid resource specified")
    limit = _FIXED.get(resource, RLIM_INFINITY)
    return _ADVISORY.get(resource, (limit, limit))


def setrlimit(resource: int, limits: tuple[int, int], /) -> None:
    """Accept a limit that needs no enforcing, and refuse any other."""
    soft, hard = limits
    if resource in _ADVISORY:
        _ADVISORY[resource] = soft, hard
    elif (soft, hard) != getrlimit(resource):
        raise ValueError(
            "resource.setrlimit cannot change this limit in the sandbox: "
            "whoever starts the run sets its time, memory and disk limits"
        )
