"""Rebuilds the connections and queues of multiprocessing on the pipes of channels.py."""

import errno
import io
import itertools
import os
import weakref
from collections import deque
from collections.abc import Buffer, Iterable
from multiprocessing.connection import _ConnectionBase
from multiprocessing.reduction import ForkingPickler
from types import ModuleType, SimpleNamespace
from typing import Any

from . import forks, provide
from .channels import Awaited, End, wait_until

_NOBODY = 0

_in_transit: dict[int, "Connection"] = {}
_tickets = itertools.count()
_listeners: weakref.WeakValueDictionary[object, "_Listener"] = weakref.WeakValueDictionary()


class Connection(_ConnectionBase):
    """An end of a pipe. As with a descriptor after fork, each process closes it for itself."""

    def __init__(self, end: End, readable: bool = True, writable: bool = True) -> None:
        self._holders: set[int] = set()
        if not isinstance(end, End):
            raise OSError(errno.ENOTSUP, "in the sandbox, a Connection can only come from Pipe()")
        self._end, self._readable, self._writable = end, readable, writable
        self._holders.add(os.getpid())
        end.users += 1
        forks.inherited.add(self)

    @property
    def _handle(self) -> int | None:
        return self._end.number if os.getpid() in self._holders else None

    def share(self, parent: int, child: int) -> None:
        if parent in self._holders:
            self._holders.add(child)

    def drop(self, holder: int) -> None:
        if holder in self._holders:
            self._holders.remove(holder)
            if not self._holders:
                self._end.let_go()

    def close(self) -> None:
        self.drop(os.getpid())

    def __del__(self) -> None:
        for holder in list(self._holders):
            self.drop(holder)

    def _send_bytes(self, data: Buffer) -> None:
        self._end.send(bytes(data))

    def _recv_bytes(self, maxsize: int | None = None) -> io.BytesIO | None:
        message = self._end.receive()
        if maxsize is not None and len(message) > maxsize:
            return None
        stream = io.BytesIO(message)
        stream.seek(0, io.SEEK_END)
        return stream

    def _poll(self, timeout: float | None) -> bool:
        return wait_until(self._end.is_ready, (self._end,), timeout)

    def __reduce__(self) -> tuple[Any, ...]:
        self.fileno()  # which refuses one that is closed
        ticket = next(_tickets)
        twin = _in_transit[ticket] = Connection(self._end, self._readable, self._writable)
        twin._holders = {_NOBODY}
        return _arrive, (ticket,)


def _arrive(ticket: int) -> Connection:
    connection = _in_transit.pop(ticket)
    connection._holders = {os.getpid()}
    return connection


def Pipe(duplex: bool = True) -> tuple[Connection, Connection]:
    """Returns pair of connection objects at either end of a pipe."""
    end = End()
    return Connection(end, writable=duplex), Connection(end.peer, readable=duplex)


def wait(object_list: Iterable[Any], timeout: float | None = None) -> list[Any]:
    """Wait till a connection or a process's sentinel is ready. Returns those that are."""
    sources: list[tuple[Any, End | forks.Popen]] = []
    for item in object_list:
        if isinstance(item, Connection):
            item.fileno()
            sources.append((item, item._end))
        elif isinstance(item, forks.Sentinel):
            sources.append((item, item.popen))
        else:
            raise OSError(errno.ENOTSUP, f"the sandbox can wait for no {type(item).__name__} here")

    def ready() -> list[Any]:
        return [item for item, source in sources if source.is_ready()]

    wait_until(ready, [source for _, source in sources], timeout)
    return ready()


class _Listener(Awaited):
    """Stands for a Unix socket, which only this run could reach."""

    _last_accepted = None

    def __init__(self, address: object, family: str, backlog: int = 1) -> None:
        super().__init__()
        _refuse_network(address)
        if address in _listeners:
            raise OSError(errno.EADDRINUSE, os.strerror(errno.EADDRINUSE))
        self._address, self._owner = address, os.getpid()
        self.callers: deque[Connection] = deque()
        _listeners[address] = self
        forks.inherited.add(self)

    def accept(self) -> Connection:
        wait_until(lambda: self.callers, (self,), None)
        return self.callers.popleft()

    def share(self, parent: int, child: int) -> None:
        pass

    def drop(self, holder: int) -> None:
        if holder == self._owner and _listeners.get(self._address) is self:
            del _listeners[self._address]

    def close(self) -> None:
        self.drop(os.getpid())


def _connect(address: object) -> Connection:
    _refuse_network(address)
    listener = _listeners.get(address)
    if listener is None:
        raise OSError(errno.ENOENT, os.strerror(errno.ENOENT))
    ours, theirs = Pipe()
    theirs._holders = {listener._owner}
    listener.callers.append(theirs)
    listener.ring()
    return ours


def _refuse_network(address: object) -> None:
    if isinstance(address, tuple):
        raise OSError(
            errno.ENOTSUP, f"cannot use the address {address}: the sandbox has no network"
        )


def adjust_connection(module: ModuleType) -> None:
    """Adjusts multiprocessing.connection."""
    provide(module, Connection, Pipe, wait)
    numbers = itertools.count(1)
    vars(module).update(
        SocketClient=_connect,
        SocketListener=_Listener,
        arbitrary_address=lambda family: (
            ("localhost", 0) if family == "AF_INET" else f"\0listener-{next(numbers)}"
        ),
    )


def adjust_queues(module: ModuleType) -> None:
    """Has Queue deliver at once. Its thread for that could not be shared among processes."""
    reset = module.Queue._reset

    def reset_for_delivery(queue: Any, after_fork: bool = False) -> None:
        queue._closed_by = set()
        reset(queue)
        target = weakref.proxy(queue)
        queue._thread = "none is needed"
        queue._buffer = SimpleNamespace(append=lambda item: _deliver(target, item))

    def set_closed(queue: Any, closed: bool) -> None:
        if closed:
            queue._closed_by.add(os.getpid())

    module.Queue._reset = reset_for_delivery
    module.Queue._closed = property(lambda queue: os.getpid() in queue._closed_by, set_closed)


def _deliver(queue: Any, item: object) -> None:
    try:
        queue._writer._end.send(bytes(ForkingPickler.dumps(item)), wait=False)
    except Exception as error:
        if not (queue._ignore_epipe and isinstance(error, BrokenPipeError)):
            queue._sem.release()
            queue._on_queue_feeder_error(error, item)
