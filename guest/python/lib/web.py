"""Lets HTTP clients reach the hosts that the run allows.

What they take for a socket is two pipes to the host, which reads each request
from one, makes it itself, and writes the response to the other.
"""

import _socket
import errno
import os
import ssl
import weakref
from collections.abc import Buffer, Iterable
from contextlib import suppress
from typing import Any

from _ijfw import call

from . import waiting
from .standins import sockets

_MOST_READ = 128 << 10  # what a pipe holds

# The connected links, by the descriptor that they read.
links: "weakref.WeakValueDictionary[int, Link]" = weakref.WeakValueDictionary()


def error_of(reply: str) -> OSError:
    """Returns the error for a code and its cause, as the host gives them."""
    code, _, why = reply.partition(" ")
    if code in ("ENOTFOUND", "EAI_AGAIN"):
        return _socket.gaierror(getattr(_socket, code, _socket.EAI_NONAME), why)
    if code == "CERTIFICATE_VERIFY_FAILED":
        error = ssl.SSLCertVerificationError(ssl.SSL_ERROR_SSL, f"[SSL: {code}] {why}")
        vars(error).update(library="SSL", reason=code, verify_code=1, verify_message=why)
        return error
    if code == "EPROTO":
        return ssl.SSLError(ssl.SSL_ERROR_SSL, why)
    if code.isupper() and hasattr(errno, code):
        return OSError(getattr(errno, code), why)
    return OSError(errno.ECONNRESET, reply)


def outcome(line: bytes) -> bytes:
    """Returns the host's report of a step of connecting, or raises the failure in it."""
    if not line.startswith((b"\n", b"{")):
        raise error_of(line.decode(errors="replace").strip() or "the connection was closed")
    return line


def _plain(number: int) -> OSError:
    return OSError(number, os.strerror(number))


class Link:
    """The state of a socket, which ssl hands from one object to another."""

    reader = writer = -1
    closed = False
    peer: tuple[str, int] | None = None

    def __init__(self, family: int) -> None:
        self.family, self.timeout = family, _socket.getdefaulttimeout()
        self.options = {(_socket.SOL_SOCKET, _socket.SO_TYPE): _socket.SOCK_STREAM}

    def start(self, address: tuple[Any, ...]) -> None:
        """Begins to connect. Once the reader is ready, answer() tells how that went."""
        if self.closed or self.peer:
            raise _plain(errno.EBADF if self.closed else errno.EISCONN)
        host, port = address[:2]
        reply = call("http.connect", host, int(port)).decode(errors="replace")
        if not reply[0].isdigit():
            raise error_of(reply)
        self.reader, self.writer = map(int, reply.split())
        self.peer = host, port
        links[self.reader] = self

    def answer(self) -> bytes:
        """Waits for the outcome of a step of connecting, which the host writes as one line."""
        if not waiting.ready(self._open(self.reader), self.timeout or None):
            raise TimeoutError("timed out")
        return outcome(self.receive(_MOST_READ))

    def _open(self, fd: int) -> int:
        if fd < 0:
            raise _plain(
                errno.EBADF if self.closed else errno.EPIPE if self.peer else errno.ENOTCONN
            )
        return fd

    def _wait(self, fd: int, *, writing: bool) -> None:
        if self.timeout == 0:
            raise _plain(errno.EAGAIN)
        if not waiting.ready(fd, self.timeout, writing=writing):
            raise TimeoutError("timed out")

    def receive(self, size: int) -> bytes:
        while True:
            fd = self._open(self.reader)
            try:
                return os.read(fd, min(size, _MOST_READ))
            except BlockingIOError:
                pass
            except OSError:
                raise error_of(waiting.failure(fd)) from None
            self._wait(fd, writing=False)

    def send(self, data: Buffer) -> int:
        while True:
            fd = self._open(self.writer)
            try:
                return os.write(fd, memoryview(data).cast("B")[:_MOST_READ])
            except BlockingIOError:
                pass
            except OSError:
                # Without a failure there may be a response to read, which came early.
                if why := waiting.failure(self.reader):
                    raise error_of(why) from None
                raise
            self._wait(fd, writing=True)

    def stop_writing(self) -> None:
        fd, self.writer = self.writer, -1
        if fd >= 0:
            os.close(fd)

    def close(self) -> None:
        fd, self.reader, self.closed = self.reader, -1, True
        if fd >= 0:
            links.pop(fd, None)
            os.close(fd)
        self.stop_writing()

    def __del__(self) -> None:
        with suppress(Exception):
            self.close()


def writing_end(file: Any) -> Any:
    """Returns what to wait on before writing to a descriptor, which for a socket is another."""
    link = links.get(file if isinstance(file, int) else file.fileno())
    return link.writer if link and link.writer >= 0 else file


def _no_flags(flags: int) -> None:
    if flags:
        raise OSError(errno.ENOTSUP, "flags cannot work: the sandbox has no sockets")


class _Socket:
    """What the base of socket.socket can do for an HTTP client."""

    _link: Link

    def __init__(
        self,
        family: int = _socket.AF_INET,
        type: int = _socket.SOCK_STREAM,
        proto: int = 0,
        fileno: int | None = None,
    ) -> None:
        self._link = link = links.get(fileno or -1) or Link(family)
        if not sockets.has_hosts():
            raise OSError(errno.ENOTSUP, "socket() cannot work: the sandbox has no network")
        is_tcp = family in (_socket.AF_INET, _socket.AF_INET6) and type == _socket.SOCK_STREAM
        if not link.peer and not (is_tcp and fileno in (None, -1)):
            raise OSError(errno.ENOTSUP, "only HTTP can work: the sandbox has no sockets")

    family = property(lambda self: self._link.family)
    timeout = property(lambda self: self._link.timeout)
    type = _socket.SOCK_STREAM

    def connect(self, address: tuple[Any, ...], /) -> None:
        self._link.start(address)
        self._link.answer()

    def connect_ex(self, address: tuple[Any, ...], /) -> int:
        try:
            _Socket.connect(self, address)
        except _socket.gaierror:
            raise
        except OSError as error:
            return error.errno or errno.EAGAIN
        return 0

    def recv(self, size: int, flags: int = 0, /) -> bytes:
        _no_flags(flags)
        return self._link.receive(size)

    def recv_into(self, buffer: Buffer, nbytes: int = 0, flags: int = 0) -> int:
        _no_flags(flags)
        view = memoryview(buffer).cast("B")
        data = self._link.receive(nbytes or len(view))
        view[: len(data)] = data
        return len(data)

    def send(self, data: Buffer, flags: int = 0, /) -> int:
        _no_flags(flags)
        return self._link.send(data)

    def sendall(self, data: Buffer, flags: int = 0, /) -> None:
        _no_flags(flags)
        rest = memoryview(data).cast("B")
        while rest:
            rest = rest[self._link.send(rest) :]

    def sendmsg(self, buffers: Iterable[Buffer], /) -> int:
        return self._link.send(next((data for data in buffers if memoryview(data).nbytes), b""))

    def shutdown(self, how: int, /) -> None:
        if how != _socket.SHUT_RD:
            self._link.stop_writing()

    def settimeout(self, seconds: float | None, /) -> None:
        if seconds is not None and seconds < 0:
            raise ValueError("Timeout value out of range")
        self._link.timeout = None if seconds is None else float(seconds)

    def gettimeout(self) -> float | None:
        return self._link.timeout

    def setblocking(self, flag: bool, /) -> None:
        self._link.timeout = None if flag else 0.0

    def getblocking(self) -> bool:
        return self._link.timeout != 0

    def setsockopt(self, level: int, option: int, value: Any, /) -> None:
        self._link.options[level, option] = value

    def getsockopt(self, level: int, option: int, /) -> int:
        return self._link.options.get((level, option), 0)

    def getpeername(self) -> tuple[str, int]:
        if self._link.peer is None:
            raise _plain(errno.ENOTCONN)
        return self._link.peer

    def getsockname(self) -> tuple[str, int]:
        return "0.0.0.0", 0

    def fileno(self) -> int:
        return self._link.reader

    def detach(self) -> int:
        link, self._link = self._link, Link(self._link.family)
        self._link.closed = True
        return link.reader

    def close(self) -> None:
        self._link.close()


def install() -> None:
    """Puts these methods in place of the stand-in's refusals."""
    for name, member in vars(_Socket).items():
        if name == "__init__" or not name.startswith("_"):
            setattr(sockets.socket, name, member)
