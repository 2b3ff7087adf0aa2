"""Clients and sessions, each in a blocking form and one for asyncio."""

from __future__ import annotations

import asyncio
import functools
import os
import re
import sys
import threading
import uuid
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ._connection import Connection
from ._exchange import MAX_DEPTH, Exchange
from ._messages import ComputeError, Options, Result, merge, result_of
from ._tools import tools_of
from ._transport import ChildProcess, Socket, Transport

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

_MAX_JOBS = 256
_SESSIONS, _MAX_SESSIONS = 16, 1024


def _over(defaults: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    merged = merge(defaults, options)
    if options.get("tools") is not None:
        merged["tools"] = tools_of(options["tools"])
    return merged


def _server(url: str | None, token: str | None) -> tuple[str, str]:
    if not (url and re.fullmatch(r"https?://[^/@?#\s]+(/[^?#\s]*)?", url)):
        raise ValueError("url must be that of ijfw-wasm serve, such as http://127.0.0.1:8377")
    token = (token or os.environ.get("IJFW_TOKEN", "")).strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise ValueError("a url needs a token, of visible ASCII: pass token, or set IJFW_TOKEN")
    return url, token


class _Client:
    def __init__(
        self,
        *,
        url: str | None = None,
        token: str | None = None,
        command: str | os.PathLike[str] | None = None,
        jobs: int | None = None,
        max_sessions: int = _SESSIONS,
        log: bool = True,
        flags: Sequence[str] = (),
        **defaults: Unpack[Options],
    ) -> None:
        """Starts nothing until the first run. Relative paths start at the current folder.

        jobs is how many scripts run at once, beside those of sessions and tools. flags are more
        flags for `ijfw-wasm batch`, and defaults are the options of every run and session.

        With url, scripts run on that `ijfw-wasm serve`. The token is IJFW_TOKEN unless given.
        """
        self._jobs = min(max(16, os.cpu_count() or 1), _MAX_JOBS) if jobs is None else jobs
        if not (1 <= self._jobs <= _MAX_JOBS and 1 <= max_sessions <= _MAX_SESSIONS):
            raise ValueError(
                f"jobs must be 1 to {_MAX_JOBS}, and max_sessions 1 to {_MAX_SESSIONS}"
            )
        self._cwd = os.getcwd()
        all_flags = [
            "--trust-requests",  # the options come from this program, and not from scripts
            f"--jobs={self._jobs * MAX_DEPTH + max_sessions}",
            f"--max-sessions={max_sessions}",
            *([] if log else ["--no-log"]),
            *flags,
        ]
        self._open: Callable[[], Transport]
        if url is None and token is None:
            path = os.fspath(command) if command else None
            self._open = functools.partial(ChildProcess, path, all_flags, self._cwd)
        elif command or flags or not log or max_sessions != _SESSIONS:
            raise ValueError("with a url, the server decides command, flags, log and max_sessions")
        else:
            self._open = functools.partial(Socket, *_server(url, token))
        self._defaults = _over({"language": "python"}, defaults)
        self._lock = threading.Lock()
        self._connection: Connection | None = None
        self._finalizer: weakref.finalize[[], _Client] | None = None
        self._closed = False
        _clients.add(self)

    def _connect(self) -> Connection:
        with self._lock:
            if self._closed:
                raise ComputeError("the client is closed", "COMPUTE_CLIENT_CLOSED")
            if not (self._connection and self._connection.usable):
                if self._finalizer:
                    self._finalizer.detach()
                self._connection = Connection(self._open(), self._jobs)
                self._finalizer = weakref.finalize(self, self._connection.close)  # at exit too
            return self._connection

    def _run(self, script: str, options: Mapping[str, Any]) -> Exchange:
        fields = {**_over(self._defaults, options), "script": script}
        return Exchange(self._connect(), fields, None)

    def _close(self) -> None:
        with self._lock:
            self._closed = True
        if self._finalizer:
            self._finalizer()


class _Session:
    def __init__(self, client: _Client, options: Mapping[str, Any]) -> None:
        # The tools are always listed, so that those of one call do not stay for the next.
        self._client, self._options = client, {"tools": {}, **options}
        self._name = uuid.uuid4().hex
        self._connection: Connection | None = None
        self._closed = False

    def _connect(self) -> Connection:
        if self._closed:
            raise ComputeError("the session is closed", "COMPUTE_SESSION_CLOSED")
        self._connection = self._connection or self._client._connect()
        if not self._connection.usable:
            message = "the session is gone: its connection has ended, or is another process's"
            raise ComputeError(message, "COMPUTE_SESSION_CLOSED")
        return self._connection

    def _run(self, script: str, options: Mapping[str, Any]) -> Exchange:
        fields = {**_over(self._options, options), "script": script, "session": self._name}
        return Exchange(self._connect(), fields, self._name)

    def _fork(self) -> tuple[Self, Exchange | None]:
        copy = type(self)(self._client, self._options)
        if not (self._connection or self._closed):  # there is nothing to copy yet
            return copy, None
        copy._connection = self._connect()
        fields = {"session": copy._name, "fork_from": self._name}
        return copy, Exchange(copy._connection, fields, self._name)

    def _close(self) -> Exchange | None:
        exchange = None
        if not self._closed and self._connection and self._connection.usable:
            exchange = Exchange(self._connection, {"close_session": self._name}, self._name)
        self._closed = True
        return exchange


class Client(_Client):
    """Runs scripts in one child process, or on a server. Threads may share it."""

    def run(
        self, script: str, *, cancel: threading.Event | None = None, **options: Unpack[Options]
    ) -> Result:
        """Runs a script. One that fails or meets a limit gives a result too.

        Ctrl-C stops the script, and so does setting cancel, which raises ComputeError.
        """
        return result_of(self._run(script, options).wait(cancel))

    def session(self, **options: Unpack[Options]) -> Session:
        """Returns a session, which opens at its first run."""
        return Session(self, _over(self._defaults, options))

    def close(self) -> None:
        """Stops any scripts, and ends the sessions and the child process."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Session(_Session):
    """An interpreter that keeps its variables and files. Its runs take turns."""

    def run(
        self, script: str, *, cancel: threading.Event | None = None, **options: Unpack[Options]
    ) -> Result:
        """Runs a script as Client.run does. Of the grants and limits, only the timeout may vary."""
        return result_of(self._run(script, options).wait(cancel))

    def fork(self) -> Session:
        """Returns a copy of the session, which shares nothing with it afterwards."""
        copy, exchange = self._fork()
        if exchange:
            exchange.wait()
        return copy

    def close(self) -> None:
        """Ends the session, after its earlier runs."""
        if exchange := self._close():
            exchange.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(_Client):
    """A Client for asyncio. Cancelling a task stops its script."""

    async def run(self, script: str, **options: Unpack[Options]) -> Result:
        """Runs a script. One that fails or meets a limit gives a result too."""
        return result_of(await self._run(script, options).wait_async())

    def session(self, **options: Unpack[Options]) -> AsyncSession:
        """Returns a session, which opens at its first run."""
        return AsyncSession(self, _over(self._defaults, options))

    async def close(self) -> None:
        """Stops any scripts, and ends the sessions and the child process."""
        await asyncio.to_thread(self._close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class AsyncSession(_Session):
    """A Session for asyncio."""

    async def run(self, script: str, **options: Unpack[Options]) -> Result:
        """Runs a script. Of the grants and limits, only the timeout may vary."""
        return result_of(await self._run(script, options).wait_async())

    async def fork(self) -> AsyncSession:
        """Returns a copy of the session, which shares nothing with it afterwards."""
        copy, exchange = self._fork()
        if exchange:
            await exchange.wait_async()
        return copy

    async def close(self) -> None:
        """Ends the session, after its earlier runs."""
        if exchange := self._close():
            await exchange.wait_async()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


_clients: weakref.WeakSet[_Client] = weakref.WeakSet()
_shared: _Client | None = None
_sharing = threading.Lock()


def _shared_client() -> _Client:
    """Returns a client whose folder is the current one. The last one ends with its last run."""
    global _shared
    with _sharing:
        if not _shared or _shared._cwd != os.getcwd():
            _shared = _Client()
        return _shared


def run(
    script: str, *, cancel: threading.Event | None = None, **options: Unpack[Options]
) -> Result:
    """Runs a script as Client.run does, on a client that the whole program shares."""
    client = _shared_client()
    return result_of(client._run(script, options).wait(cancel))


async def run_async(script: str, **options: Unpack[Options]) -> Result:
    """Runs a script as AsyncClient.run does, on a client that the whole program shares."""
    client = _shared_client()
    return result_of(await client._run(script, options).wait_async())


def _renew_locks() -> None:
    """Replaces those that another thread may have held at a fork."""
    global _sharing
    _sharing = threading.Lock()
    for client in _clients:
        client._lock = threading.Lock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_renew_locks)
