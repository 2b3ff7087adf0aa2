"""The group database, which holds the groups of root and of the sandbox's one user."""

import operator
from typing import NamedTuple

from _sandbox.identity import USER_ID, USER_NAME  # type: ignore[import-not-found]


class struct_group(NamedTuple):
    """An entry of the database."""

    gr_name: str
    gr_passwd: str
    gr_gid: int
    gr_mem: list[str]


def getgrgid(id: int) -> struct_group:
    """Return the entry for a numeric group ID."""
    for group in getgrall():
        if group.gr_gid == operator.index(id):
            return group
    raise KeyError(f"getgrgid(): gid not found: {id}")


def getgrnam(name: str) -> struct_group:
    """Return the entry for a group name."""
    if not isinstance(name, str):
        raise TypeError(f"getgrnam() argument 'name' must be str, not {type(name).__name__}")
    if "\0" in name:
        raise ValueError("embedded null byte")
    for group in getgrall():
        if group.gr_name == name:
            return group
    raise KeyError(f"getgrnam(): name not found: {name!r}")


def getgrall() -> list[struct_group]:
    """Return all entries."""
    return [struct_group("root", "x", 0, []), struct_group(USER_NAME, "x", USER_ID, [])]
