"""Closes the SQLite connections that a rollback has left with an outdated cache.

An idle connection notices that its file has changed. One that holds a lock does
not look, and would give wrong rows or corrupt the file.
"""

import gc
import os
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from _ijfw import call

_MAGIC = b"SQLite format 3\0"
_JOURNALS = ("-journal", "-wal")


def close_outdated() -> None:
    """Runs before the first cell after a rollback."""
    changed = set(map(os.fsdecode, call("run.changed").split(b"\0")[:-1]))
    if not any(map(_is_database, changed)):  # which spares most a search of the heap
        return
    kinds = (*_subclasses(sqlite3.Connection), *_subclasses(sqlite3.Cursor))
    found = [item for item in gc.get_referrers(*kinds) if type(item) in kinds]
    cursors = [item for item in found if isinstance(item, sqlite3.Cursor)]
    for connection in found:
        if isinstance(connection, sqlite3.Connection):
            with suppress(sqlite3.ProgrammingError):  # it is closed, or was another thread's
                _check(connection, changed, [c for c in cursors if c.connection is connection])


def _is_database(path: str) -> bool:
    with suppress(OSError), open(path, "rb") as file:
        return path.endswith(_JOURNALS) or file.read(len(_MAGIC)) == _MAGIC
    return path.endswith(_JOURNALS)


def _subclasses(kind: type) -> Iterator[type]:
    yield kind
    for subclass in kind.__subclasses__():
        yield from _subclasses(subclass)


def _check(
    connection: sqlite3.Connection, changed: set[str], cursors: list[sqlite3.Cursor]
) -> None:
    def ask(pragma: str) -> list[Any]:
        return [
            os.fsdecode(row[-1]) for row in sqlite3.Cursor(connection).execute(f"pragma {pragma}")
        ]

    paths = [path for path in ask("database_list") if path in changed]
    if paths and (
        connection.in_transaction
        or any(path + suffix in changed for path in paths for suffix in _JOURNALS)
        or ask("main.locking_mode") == ["exclusive"]
        or any(map(_is_reading, cursors))
    ):
        connection.setconfig(sqlite3.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE)
        for cursor in cursors:  # one that is reading would keep the lock
            sqlite3.Cursor.close(cursor)
        sqlite3.Connection.close(connection)
        message = (
            f"the SQLite connection to {paths[0]} was closed, because a call that was rolled back "
            "wrote to the file: connect again, and find what was committed"
        )
        call("run.warn", message.encode(errors="replace"))


def _is_reading(cursor: sqlite3.Cursor) -> bool:
    """Takes a row from a cursor that has any left, whose connection is then closed."""
    try:
        return sqlite3.Cursor.fetchone(cursor) is not None
    except sqlite3.ProgrammingError:
        return False
    except sqlite3.Error:
        return True
