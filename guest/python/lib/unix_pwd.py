"""The password database, which holds the sandbox's one user."""

import operator
from typing import NamedTuple

from _sandbox.identity import USER_ID, USER_NAME  # type: ignore[import-not-found]


class struct_passwd(NamedTuple):
    """An entry of the database."""

    pw_name: str
    pw_passwd: str
    pw_uid: int
    pw_gid: int
    pw_gecos: str
    pw_dir: str
    pw_shell: str


_USER = struct_passwd(USER_NAME, "x", USER_ID, USER_ID, "", "/scratch", "")


def getpwuid(uid: int, /) -> struct_passwd:
    """Return the entry for a numeric user ID."""
    if operator.index(uid) != USER_ID:
        raise KeyError(f"getpwuid(): uid not found: {uid}")
    return _USER


def getpwnam(name: str, /) -> struct_passwd:
    """Return the entry for a user name."""
    if not isinstance(name, str):
        raise TypeError(f"getpwnam() argument must be str, not {type(name).__name__}")
    if "\0" in name:
        raise ValueError("embedded null byte")
    if name != USER_NAME:
        raise KeyError(f"getpwnam(): name not found: {name!r}")
    return _USER


def getpwall() -> list[struct_passwd]:
    """Return all entries."""
    return [_USER]
