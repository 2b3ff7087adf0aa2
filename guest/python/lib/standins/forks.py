"""Runs each process of multiprocessing on a thread, as if it had been forked.

The thread has a space (see spaces.h): its own process id, environment and state of random,
and its own contents for the script's variables and the containers and instances they lead to.
Whatever lies in other modules, or beyond the limits below, is shared with the parent.
"""

import _random
import _signal  # type: ignore[import-not-found]
import _thread
import builtins
import contextvars
import errno
import fcntl
import io
import itertools
import os
import posix
import random
import signal
import sys
import threading
import traceback
import weakref
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import thread as pools
from types import FunctionType, MethodType, ModuleType
from typing import Any, NoReturn, Protocol

from _ijfw import call, end_space, enter_space, wake_main

from ..errors import drop_our_frames
from . import channels, provide

# Every container is exchanged at each switch of threads, and every item takes memory.
_MAX_CONTAINERS = 1000
_MAX_ITEMS = 1_000_000
_LIBRARIES = ("/lib/python3", "/lib/ijfw/", "/lib/packages/")
_CONTAINERS = (dict, list, set)
_KINDS: dict[type, type] = {kind: kind for kind in _CONTAINERS}
_ATOMS = frozenset((bool, bytes, complex, float, int, str, type(None)))

_FIRST = os.getpid()

_ids = itertools.count(_FIRST + 1)
_running: dict[int, "Popen"] = {}
_kill, _leave = os.kill, os._exit


class Inherited(Protocol):
    """Something that a child holds too, like a descriptor."""

    def share(self, parent: int, child: int) -> None: ...
    def drop(self, holder: int) -> None: ...


inherited: weakref.WeakSet[Inherited] = weakref.WeakSet()


class Sentinel(int):
    """What connection.wait takes for a process."""

    popen: "Popen"


class _MainThread(threading.Thread):
    """A daemon to the rest, as multiprocessing has its own rules for which children to wait for."""

    @property
    def daemon(self) -> bool:  # type: ignore[override]
        return self is not threading.current_thread()


class Popen(channels.Awaited):
    """A process, as multiprocessing sees it from its parent."""

    def __init__(self, process: Any) -> None:
        super().__init__()
        self.returncode: int | None = None
        self.pid, self._parent = next(_ids), os.getpid()
        self._own_sys: dict[str, Any] = {}
        self._handlers: dict[int, object] = {}
        self._threads: list[threading.Thread] = []
        pairs = self._private_state(process)
        entered = _thread.allocate_lock()
        entered.acquire()
        work = (self._run, process, pairs, entered)
        thread = _MainThread(target=contextvars.copy_context().run, args=work, name=process.name)
        _running[self.pid] = self
        for item in list(inherited):
            item.share(self._parent, self.pid)
        try:
            thread.start()
        except RuntimeError as error:
            self._end(1)
            raise OSError(errno.EAGAIN, f"cannot start a process: {error}") from None
        entered.acquire()

    @property
    def sentinel(self) -> Sentinel:
        sentinel = Sentinel(self.pid + (1 << 24))
        sentinel.popen = self
        return sentinel

    def is_ready(self) -> bool:
        return self.returncode is not None

    def poll(self) -> int | None:
        return self.returncode

    def wait(self, timeout: float | None = None) -> int | None:
        channels.wait_until(self.is_ready, (self,), timeout)
        return self.returncode

    def terminate(self) -> None:
        self.send(signal.SIGTERM)

    def kill(self) -> None:
        self.send(signal.SIGKILL)

    def send(self, number: int) -> None:
        """Ends the process as a signal does, unless it ignores that."""
        handler = self._handlers.get(number)
        if callable(handler) and self.returncode is None:
            call("run.warn", "a child process was ended without running its handler for SIGTERM")
        if handler != signal.SIG_IGN:
            self._end(-number)

    def close(self) -> None:
        pass

    def _private_state(self, process: Any) -> list[tuple[object, object]]:
        """Returns each shared object that the child has its own contents for, with those."""
        from multiprocessing import process as records
        from multiprocessing import util

        generator = vars(random)["_inst"]
        own: dict[ModuleType, dict[str, object]] = {
            fcntl: {"lockf": _unshared("fcntl.lockf", "flock or a multiprocessing.Lock")},
            os: {
                "chdir": _unshared("os.chdir", "absolute paths"),
                "getppid": lambda parent=self._parent: parent,
            },
            records: {"_children": set(), "_process_counter": itertools.count(1)},
            _signal: {"signal": self._set_handler},
            sys: {"stdin": io.StringIO()},
            threading: {"_start_joinable_thread": self._start_thread},
            util: {},
        }
        own[records]["_current_process"] = process
        own[records]["_parent_process"] = records._ParentProcess(  # type: ignore[attr-defined]
            process._parent_name,
            self._parent,
            getattr(_running.get(self._parent), "sentinel", None),
        )
        pairs: list[tuple[object, object]] = [
            (variables := vars(os.environ)["_data"], variables.copy()),
            (generator, _random.Random()),
            (_plain_vars(generator), {"gauss_next": None}),
            *((vars(module), vars(module) | changes) for module, changes in own.items()),
        ]
        # A module is imported once for all, so a package has to show its submodules to all.
        modules = filter(_is_scripts, list(sys.modules.values()))
        scripts = [vars(module) for module in modules if "__path__" not in vars(module)]
        seen = {id(sys.modules), id(vars(builtins)), *(id(shared) for shared, _ in pairs)}
        return pairs + _copies([_plain_vars(process)], seen) + _copies(scripts, seen)

    def _run(self, process: Any, pairs: list[tuple[Any, Any]], entered: Any) -> None:
        code = 1
        try:
            try:
                enter_space(self.pid, pairs)
                self._own_sys = next(own for shared, own in pairs if shared is vars(sys))
                pairs.clear()
            finally:
                entered.release()
            code = _outcome(process)
            if self.returncode is None:
                _clean_up(self._threads)
        finally:
            self._end(code)

    def _start_thread(self, bootstrap: MethodType, **options: Any) -> object:
        if isinstance(thread := bootstrap.__self__, threading.Thread) and not thread.daemon:
            self._threads.append(thread)
        return _thread.start_joinable_thread(bootstrap, **options)

    def _set_handler(self, number: int, handler: object) -> object:
        # Only the first thread of all can really have handlers.
        previous = self._handlers.get(number, _signal.getsignal(number))
        self._handlers[number] = handler
        return previous

    def _end(self, code: int) -> None:
        """Counts the process as gone. Its threads unwind later, and print nothing meanwhile."""
        if self.returncode is not None:
            return
        self.returncode = code
        channels.ended.add(self.pid)
        del _running[self.pid]
        streams = vars(sys) if os.getpid() == self.pid else self._own_sys
        streams.update(stdout=io.StringIO(), stderr=io.StringIO())
        self._own_sys = {}
        end_space(self.pid)
        for item in list(inherited):
            item.drop(self.pid)
        channels.everyone.ring()


def _unshared(name: str, instead: str) -> Callable[..., NoReturn]:
    def refuse(*_args: object, **_options: object) -> NoReturn:
        reason = f"{name}() cannot work in a child process, which here is a thread: use {instead}"
        raise OSError(errno.ENOTSUP, reason)

    return refuse


def _outcome(process: Any) -> int:
    try:
        process.run()
    except SystemExit as request:
        if request.code is None or isinstance(request.code, int):
            return (request.code or 0) & 0xFF
        print(request.code, file=sys.stderr)
        return 1
    except BaseException as error:
        drop_our_frames(error)
        print(f"Process {process.name}:", file=sys.stderr)
        traceback.print_exception(error)
        return 1
    return 0


def _clean_up(threads: list[threading.Thread]) -> None:
    """Does what a child does before it exits: ends or waits for what it has started."""
    from multiprocessing import util

    def run_own_finalizers(lowest: int | None = None) -> None:
        registry = util._finalizer_registry.copy()  # type: ignore[attr-defined]
        keys = [key for key in registry if key[0] is not None and registry[key]._pid == os.getpid()]
        for key in sorted(keys, reverse=True):
            if lowest is None or key[0] >= lowest:
                registry[key]()

    for thread in threads:
        if thread not in pools._threads_queues:  # an idle worker would never end
            thread.join()
    util._exit_function(_run_finalizers=run_own_finalizers)  # type: ignore[attr-defined]
    util._flush_std_streams()  # type: ignore[attr-defined]


def _is_scripts(module: object) -> bool:
    """Reports whether a module is the script or the project's own code."""
    if type(module) is not ModuleType:
        return False
    file = vars(module).get("__file__")
    if not isinstance(file, str):
        return module is sys.modules.get("__main__")
    return not file.startswith(_LIBRARIES) and "/site-packages/" not in file


def _plain_vars(instance: object) -> dict[str, object]:
    """Returns an instance's attributes in a dictionary that holds its own values."""
    attributes = vars(instance)
    attributes["not an attribute"] = None
    attributes.popitem()  # which moves the values out of the instance
    return attributes


def _copies(roots: list[Any], seen: set[int]) -> list[tuple[object, object]]:
    """Pairs the containers that can be reached from the roots, nearest first, with copies."""
    pairs: list[tuple[object, object]] = []
    pending, room = deque(roots), _MAX_ITEMS
    while pending and len(pairs) < _MAX_CONTAINERS:
        value = pending.popleft()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if not issubclass(type(value), _CONTAINERS):
            inside = _inside(value)
        else:
            kind: Any = _KINDS.get(type(value)) or next(filter(_KINDS.get, type(value).__mro__))
            if (size := kind.__len__(value)) > room:
                continue
            room -= size
            own = dict(dict.items(value)) if kind is dict else kind.copy(value)
            pairs.append((value, own))
            inside = own.values() if kind is dict else own
        if len(pending) < _MAX_ITEMS and not _ATOMS.issuperset(map(type, inside)):
            nearest = itertools.islice(inside, _MAX_CONTAINERS)
            pending += (item for item in nearest if type(item) not in _ATOMS)
    return pairs


def _inside(value: Any) -> Iterable[object]:
    """Returns what a value that is not itself copied leads to."""
    kind = type(value)
    if kind is tuple:
        return value  # type: ignore[no-any-return]
    if kind is MethodType:
        return (value.__self__,)
    if kind is FunctionType:
        return value.__defaults__ or ()
    if kind.__dictoffset__ and all(
        _is_scripts(sys.modules.get(base.__module__)) for base in kind.__mro__[:-1]
    ):
        return (_plain_vars(value),)
    return ()


def _exit(status: int) -> NoReturn:
    """Exit to the system with specified status, without normal exit processing."""
    if os.getpid() == _FIRST:
        _leave(status)
    if child := _running.get(os.getpid()):
        child._end(status & 0xFF)
    raise SystemExit


def kill(pid: int, number: int, /) -> None:
    """Send a signal to a process."""
    child = _running.get(pid)
    if pid == _FIRST != os.getpid():
        if number and callable(signal.getsignal(number)):
            _thread.interrupt_main(signal.Signals(number))
            wake_main()
        elif number:
            signal.raise_signal(number)
    elif child is None:
        _kill(pid, number)
    elif number in (signal.SIGKILL, signal.SIGTERM):
        child.send(number)
        if os.getpid() in channels.ended:
            raise SystemExit
    elif number and child._handlers.get(number) != signal.SIG_IGN:
        raise OSError(errno.ENOTSUP, "in the sandbox, a child takes only SIGTERM and SIGKILL")


def adjust_context(module: ModuleType) -> None:
    """Adjusts multiprocessing.context, so that every start method leads here."""
    for kind in (module.ForkProcess, module.ForkServerProcess, module.SpawnProcess):
        kind._Popen = staticmethod(Popen)
    provide(posix, _exit, kill)
    vars(os).update(_exit=_exit, kill=kill)
