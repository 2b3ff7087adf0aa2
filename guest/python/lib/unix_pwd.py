"""The password database, which holds root and the sandbox's one user."""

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


_USERS = (
    struct_passwd("root", "x", 0, 0, "root", "/root", ""),
    struct_passwd(USER_NAME, "x", USER_ID, USER_ID, "", "/scratch", ""),
)


def getpwuid(uid: int, /) -> struct_passwd:
    """Return the entry for a numeric user ID."""
    for user in _USERS:
        if user.pw_uid == operator.index(uid):
            return user
    raise KeyError(f"getpwuid(): uid not found: {uid}")


def getpwnam(name: str, /) -> struct_passwd:
    """Return the entry for a user name."""
    if not isinstance(name, str):
        raise TypeError(f"getpwnam() argument must be str, not {type(name).__name__}")
    if "\0" in name:
        raise ValueError("embedded null byte")
    for user in _USERS:
        if user.pw_name == name:
            return user
    raise KeyError(f"getpwnam(): name not found: {name!r}")


def getpwall() -> list[struct_passwd]:
    """Return all entries."""
    return list(_USERS)
