"""An asyncio event loop that needs no sockets.

The usual one waits in select() on a socket pair. This one waits on a lock, so
other threads run meanwhile, and a loop that nothing can wake gets the same
RuntimeError as any other endless wait.
"""

import asyncio
import errno
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

_NEED_SOCKETS = """
    create_connection create_datagram_endpoint create_server create_unix_connection
    create_unix_server connect_accepted_socket getaddrinfo getnameinfo sendfile start_tls
    sock_accept sock_connect sock_recv sock_recv_into sock_recvfrom sock_recvfrom_into
    sock_sendall sock_sendfile sock_sendto
"""
_NEED_PROCESSES = "subprocess_exec subprocess_shell"
_NEED_PIPES = "add_reader add_writer connect_read_pipe connect_write_pipe"


class _Waker:
    """Stands where the loop expects a selector."""

    def __init__(self) -> None:
        self._asleep = threading.Lock()
        self._asleep.acquire()

    def select(self, timeout: float | None) -> None:
        self._asleep.acquire(timeout=-1 if timeout is None else timeout)

    def wake(self) -> None:
        with suppress(RuntimeError):  # woken already
            self._asleep.release()


class EventLoop(asyncio.BaseEventLoop):
    """Runs callbacks, timers, tasks and executors."""

    def __init__(self) -> None:
        super().__init__()
        self._selector = _Waker()
        self._signals: set[int] = set()

    def _process_events(self, events: None) -> None:
        pass

    def _write_to_self(self) -> None:
        self._selector.wake()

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
    for names, lack in (
        (_NEED_SOCKETS, "network"),
        (_NEED_PROCESSES, "processes"),
        (_NEED_PIPES, "pipes or sockets"),
    ):
        for name in names.split():
            setattr(EventLoop, name, _refusal(name, lack))
    for module in (asyncio, asyncio.unix_events):
        vars(module).update(EventLoop=EventLoop, SelectorEventLoop=EventLoop)
    asyncio.DefaultEventLoopPolicy._loop_factory = EventLoop  # type: ignore[attr-defined]


def _refusal(name: str, lack: str) -> Callable[..., NoReturn]:
    def refuse(*_args: object, **_options: object) -> NoReturn:
        raise OSError(errno.ENOTSUP, f"asyncio's {name}() cannot work: the sandbox has no {lack}")

    return refuse
