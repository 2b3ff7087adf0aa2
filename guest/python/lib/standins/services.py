"""The modules that lead to other programs."""

from types import ModuleType

from . import provide, refuse

_mask = 0xFF


def LOG_MASK(priority: int, /) -> int:
    """Return the mask of one priority."""
    return 1 << priority


def LOG_UPTO(priority: int, /) -> int:
    """Return the mask of all priorities up to and including this one."""
    return (1 << priority + 1) - 1


def setlogmask(mask: int, /) -> int:
    """Set the priority mask, unless it is 0, and return the previous one."""
    global _mask
    previous, _mask = _mask, mask or _mask
    return previous


def openlog(ident: str = "", logoption: int = 0, facility: int = 8) -> None:
    """Set logging options of subsequent syslog() calls."""


def closelog() -> None:
    """Reset the syslog module values."""


def fill_syslog(module: ModuleType) -> None:
    """Fills syslog."""
    provide(module, LOG_MASK, LOG_UPTO, closelog, openlog, setlogmask)
    refuse(module, "syslog", "system log")


def fill_shared_memory(module: ModuleType) -> None:
    """Fills _posixshmem. multiprocessing.shared_memory does without it."""
    refuse(module, "shm_open shm_unlink", "processes")


def fill_subprocess(module: ModuleType) -> None:
    """Fills _posixsubprocess."""
    refuse(module, "fork_exec", "processes")


def adjust_venv(module: ModuleType) -> None:
    """Adjusts venv, which would look for an interpreter to copy."""
    refuse(module.EnvBuilder, "create", "processes")
