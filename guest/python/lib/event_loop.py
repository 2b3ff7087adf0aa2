"""An asyncio event loop that needs no sockets.

The usual one waits in select() on a socket pair. This one waits on a lock, so
other threads run meanwhile, and a loop that nothing can wake gets the same
RuntimeError as any other endless wait. It polls only while it has pipes to watch.
"""

import asyncio
import errno
import selectors
import signal
import socket
import stat
import threading
from asyncio.selector_events import BaseSelectorEventLoop
from collections.abc import Callable
from contextlib import suppress
from types import SimpleNamespace
from typing import Any, NoReturn

from . import waiting, web
from .standins import sockets

_NEED_SOCKETS = """
    create_datagram_endpoint create_server create_unix_connection create_unix_server
    connect_accepted_socket getnameinfo sendfile sock_accept sock_recvfrom sock_recvfrom_into
    sock_sendfile sock_sendto
"""
_BASE, _UNIX = vars(BaseSelectorEventLoop), vars(asyncio.unix_events)


class _Waker(selectors.PollSelector):
    """A selector that another thread can wake."""

    def __init__(self) -> None:
        super().__init__()
        self._selector = waiting.host_poll()
        self._asleep = threading.Lock()
        self._asleep.acquire()

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if not self.get_map():
            self._asleep.acquire(timeout=-1 if timeout is None else timeout)
            return []
        for wait, pause in waiting.turns(timeout):
            # A signal's handler, or a thread that has since ended, may have left a callback.
            woken = self._asleep.acquire(blocking=False)
            events = super().select(0 if woken else wait)
            if events or woken or self._asleep.acquire(timeout=pause):
                break
        return events

    def wake(self) -> None:
        with suppress(RuntimeError):  # woken already
            self._asleep.release()


class EventLoop(BaseSelectorEventLoop):
    """Runs callbacks, timers, tasks, executors, pipes and HTTP connections."""

    _selector: _Waker | None

    def __init__(self) -> None:
        super().__init__(_Waker())
        self._signals: set[int] = set()

    def _make_self_pipe(self) -> None:
        pass

    def _close_self_pipe(self) -> None:
        pass

    def _write_to_self(self) -> None:
        if self._selector:
            self._selector.wake()

    def _make_read_pipe_transport(self, *args: Any, **options: Any) -> Any:
        return _UNIX["_UnixReadPipeTransport"](self, *args, **options)

    def _make_write_pipe_transport(self, *args: Any, **options: Any) -> Any:
        return _UNIX["_UnixWritePipeTransport"](self, *args, **options)

    async def getaddrinfo(self, host: Any, port: Any, **options: Any) -> Any:
        """Answers at once, as nothing is looked up here."""
        return socket.getaddrinfo(host, port, **options)

    async def create_connection(
        self, protocol_factory: Any, host: Any = None, port: Any = None, **options: Any
    ) -> Any:
        """Connects to a host that the run allows, for HTTP."""
        if not sockets.has_hosts():
            sockets.note_wanted(host, port)
            _refusal("create_connection")()
        return await super().create_connection(protocol_factory, host, port, **options)

    async def sock_connect(self, sock: Any, address: Any) -> None:
        """Connects a socket, while other tasks run."""
        link, answered = sock._link, asyncio.Event()
        link.start(address)
        fd = link.reader
        self.add_reader(fd, answered.set)
        try:
            await answered.wait()
        finally:
            self.remove_reader(fd)
        link.answer()

    def _add_writer(self, fd: Any, *args: Any) -> Any:
        return _BASE["_add_writer"](self, web.writing_end(fd), *args)

    def _remove_writer(self, fd: Any) -> Any:
        return _BASE["_remove_writer"](self, web.writing_end(fd))

    def close(self) -> None:
        """Closes the loop, which must not be running."""
        super().close()
        for sig in list(self._signals):
            self.remove_signal_handler(sig)

    def add_signal_handler(self, sig: int, callback: Callable[..., object], *args: object) -> None:
        """Adds a handler for a signal, which only the script itself can raise."""
        signal.signal(sig, lambda *_: self.call_soon_threadsafe(callback, *args))
        self._signals.add(sig)

    def remove_signal_handler(self, sig: int) -> bool:
        """Removes the handler for a signal, and reports whether there was one."""
        if sig not in self._signals:
            return False
        self._signals.remove(sig)
        signal.signal(sig, signal.default_int_handler if sig == signal.SIGINT else signal.SIG_DFL)
        return True


def install() -> None:
    """Makes this loop the one that asyncio creates."""
    # WASI has no file type for a pipe.
    _UNIX["stat"] = SimpleNamespace(vars(stat), S_ISFIFO=lambda mode: not stat.S_IFMT(mode))
    for name in _NEED_SOCKETS.split():
        setattr(EventLoop, name, _refusal(name))
    for module in (asyncio, asyncio.unix_events):
        vars(module).update(EventLoop=EventLoop, SelectorEventLoop=EventLoop)
    asyncio.DefaultEventLoopPolicy._loop_factory = EventLoop  # type: ignore[attr-defined]


def _refusal(name: str) -> Callable[..., NoReturn]:
    def refuse(*_args: object, **_options: object) -> NoReturn:
        raise OSError(errno.ENOTSUP, f"asyncio's {name}() cannot work: the sandbox has no network")

    return refuse
