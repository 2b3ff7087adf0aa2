"""Carries messages to and from a server, and knows nothing of what they say."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import queue
import select
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Sequence
from typing import IO, Any, Protocol, cast

from ._messages import ComputeError

_NAME = "ijfw-wasm.exe" if sys.platform == "win32" else "ijfw-wasm"
BUNDLED = os.path.join(os.path.dirname(os.path.abspath(__file__)), "bin", _NAME)

_CHUNK = 1 << 16
_STDERR_KEPT = 2000
_PATIENCE = 5  # seconds for a child to end by itself


Ended = Callable[[ComputeError], None]


class Transport(Protocol):
    """What a connection needs. Any thread may call it."""

    def start(self, receive: Callable[[bytes], None], ended: Ended) -> None:
        """Passes each message to receive from one thread, and at last the cause to ended."""

    def send(self, message: bytes) -> None:
        """Sends a whole message after the earlier ones, without waiting."""

    def close(self) -> None:
        """Ends the conversation after what has been sent."""

    def disown(self) -> None:
        """Leaves the conversation to the process that this one was forked from."""


class ChildProcess:
    """A transport on the stdin and stdout of `ijfw-wasm batch`."""

    def __init__(self, command: str | None, flags: Sequence[str], cwd: str) -> None:
        command = command or os.environ.get("IJFW_WASM_BIN")
        self._command = command or (BUNDLED if os.path.exists(BUNDLED) else _NAME)
        # The child is kept from the terminal's Ctrl-C, which a program may catch and outlive.
        creation = 0
        if sys.platform == "win32":
            creation = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        try:
            self._child = child = subprocess.Popen(
                [self._command, "batch", *flags],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,  # a buffer has a lock, which a fork or an exit could find taken
                cwd=cwd,
                start_new_session=True,
                creationflags=creation,
            )
        except OSError as error:
            raise ComputeError(
                f"cannot start {self._command} ({error}): install the wheel for this platform, "
                "put ijfw-wasm on PATH, or set IJFW_WASM_BIN",
                "COMPUTE_START_FAILED",
            ) from error
        self._pipes = cast("list[IO[bytes]]", [child.stdin, child.stdout, child.stderr])
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._sending = threading.Lock()
        self._queued = self._written = 0  # lines that the outbox has had, and has sent
        self._stderr = b""
        _transports.add(self)

    def start(self, receive: Callable[[bytes], None], ended: Ended) -> None:
        stdin, stdout, stderr = self._pipes
        complaints = _thread(lambda: self._keep_stderr(stderr))
        # In a thread of its own a write blocks no event loop, and Ctrl-C cannot cut it short.
        _thread(lambda: self._write(stdin))

        def read() -> None:
            try:
                _read_lines(stdout, receive)
            finally:
                self.close()
                complaints.join(_PATIENCE)
                ended(ComputeError(self._ending(), "COMPUTE_CHILD_EXITED"))

        _thread(read)

    def send(self, message: bytes) -> None:
        line, stdin = message + b"\n", self._pipes[0]
        with self._sending, contextlib.suppress(OSError, ValueError):  # the child has gone
            if self._queued == self._written and _takes_at_once(stdin, len(line)):
                stdin.write(line)  # which spares waking the writer
            else:
                self._queued += 1
                self._outbox.put(line)

    def close(self) -> None:
        self._outbox.put(None)
        try:
            self._child.wait(_PATIENCE)
        except subprocess.TimeoutExpired:
            self._child.kill()
            self._child.wait()

    def _write(self, stdin: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stdin:  # the reader reports a child that has gone
            while line := self._outbox.get():
                rest = memoryview(line)
                while rest:
                    rest = rest[stdin.write(rest) :]
                self._written += 1

    def _keep_stderr(self, stderr: IO[bytes]) -> None:
        with stderr:
            while chunk := stderr.read(_CHUNK):
                self._stderr = (self._stderr + chunk)[-_STDERR_KEPT:]

    def _ending(self) -> str:
        status = self._child.returncode
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        said = self._stderr.decode(errors="replace")
        return f"{self._command} {how} before it answered\n{said}".strip()

    def disown(self) -> None:
        self._child.returncode = 0
        for pipe in self._pipes:
            pipe.close()


class Socket:
    """A transport on a WebSocket to `ijfw-wasm serve`. It connects in the background."""

    def __init__(self, url: str, token: str) -> None:
        try:
            from websockets.sync.client import connect
        except ImportError as error:
            message = "a client with a url needs websockets 15 or later: install ijfw-wasm[remote]"
            raise ComputeError(message, "COMPUTE_START_FAILED") from error
        self._url = url
        self._socket: Any = None
        self._connect = functools.partial(
            connect,
            f"ws{url.removeprefix('http').rstrip('/')}/v1/connect?sessions=private",
            additional_headers={"Authorization": f"Bearer {token}"},
            compression=None,
            max_size=None,
            close_timeout=_PATIENCE,
        )
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        _transports.add(self)

    def start(self, receive: Callable[[bytes], None], ended: Ended) -> None:
        def read() -> None:
            try:
                with self._connect() as self._socket:
                    _thread(functools.partial(self._write, self._socket))
                    while True:
                        receive(self._socket.recv(decode=False))
            except Exception as error:
                self._outbox.put(None)
                ended(self._explain(error))

        self._reader = _thread(read)

    def send(self, message: bytes) -> None:
        self._outbox.put(message)

    def close(self) -> None:
        self._outbox.put(None)
        if threading.current_thread() is not self._reader:
            self._reader.join(_PATIENCE)

    def _write(self, socket: Any) -> None:
        with contextlib.suppress(Exception):  # the reader reports a connection that has gone
            while message := self._outbox.get():
                socket.send(message, text=True)
            socket.close()

    def _explain(self, error: Exception) -> ComputeError:
        if self._socket:
            message = f"the connection to {self._url} ended before the answer came: {error}"
            return ComputeError(message, "COMPUTE_CONNECTION_LOST")
        with contextlib.suppress(AttributeError, ValueError, TypeError, KeyError):
            refusal = json.loads(cast("Any", error).response.body)
            return ComputeError(refusal["error"], refusal["code"])
        return ComputeError(f"cannot connect to {self._url}: {error}", "COMPUTE_UNAVAILABLE")

    def disown(self) -> None:
        if self._socket:
            self._socket.socket.close()


def _takes_at_once(pipe: IO[bytes], size: int) -> bool:
    """Reports whether a write would go through whole, and without waiting."""
    if sys.platform != "win32" and hasattr(select, "poll") and size <= select.PIPE_BUF:
        poll = select.poll()
        poll.register(pipe, select.POLLOUT)
        return bool(poll.poll(0))
    return False


def _read_lines(stream: IO[bytes], receive: Callable[[bytes], None]) -> None:
    held: list[bytes] = []
    with stream:
        while chunk := stream.read(_CHUNK):
            *ends, rest = chunk.split(b"\n")
            for end in ends:
                line = b"".join((*held, end))
                held.clear()
                receive(line)
            held.append(rest)


def _thread(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, name="ijfw-wasm", daemon=True)
    thread.start()
    return thread


_transports: weakref.WeakSet[Transport] = weakref.WeakSet()


def _disown_all() -> None:
    for transport in _transports:
        transport.disown()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown_all)
