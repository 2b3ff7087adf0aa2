"""Ends the other threads by raising SystemExit in each, so that they let go of what they hold.

CPython interrupts only the main thread's waits. So a session has its own sleep
and SimpleQueue, and a thread's frame tells how to wake it from the rest. The
exception comes from sys.monitoring, which costs nothing until then.
"""

import _queue
import _thread
import gc
import opcode
import queue
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import thread as pools
from contextlib import suppress
from types import CodeType
from typing import Any

from . import event_loop
from .errors import OUR_FOLDER

# How many turns may pass with no thread ending, before stronger means are tried.
_TURNS = 4
_EVENTS = sys.monitoring.events
_WAIT = threading.Condition.wait.__code__
# An exception in these would be reported, or would leave their records wrong.
_BOOKKEEPING = (threading.__file__, pools.__file__, OUR_FOLDER)
_LOOP_END = opcode.opmap["JUMP_BACKWARD"]
_WAKE_UP = object()

under_way = False
_forced = False
# The threads that get SystemExit at their next instruction.
_marked: set[int] = set()
# Those that have been marked at the end of a loop.
_looped: set[int] = set()
_main = _thread.get_ident()
_sleep = time.sleep


class _Clock:
    """Holds sleep, since a bound method, like a built-in, does not bind again in a class."""

    def sleep(self, seconds: float, /) -> None:
        """Delay execution for a given number of seconds."""
        if _thread.get_ident() == _main or not isinstance(seconds, int | float) or not seconds > 0:
            return _sleep(seconds)
        leave_if_due()
        waiter = _thread.allocate_lock()
        waiter.acquire()
        waiter.acquire(timeout=seconds)
        return leave_if_due()


class SimpleQueue(_queue.SimpleQueue[Any]):
    """Simple, unbounded, reentrant FIFO queue."""

    __module__ = "queue"

    def get(self, block: bool = True, timeout: float | None = None) -> Any:
        """Remove and return an item from the queue."""
        while (item := _queue.SimpleQueue.get(self, block, timeout)) is _WAKE_UP:
            leave_if_due()
        return item

    def get_nowait(self) -> Any:
        """Remove and return an item from the queue without blocking."""
        return self.get(block=False)


def install() -> None:
    """Puts in the waits that can be interrupted."""
    vars(time)["sleep"] = _Clock().sleep
    vars(queue)["SimpleQueue"] = SimpleQueue


def others_exist() -> bool:
    """Reports whether there is another thread, even one that has not begun to run."""
    return _count_others() > 0


def _count_others() -> int:
    return len(sys._current_exceptions()) - 1


def give_way() -> None:
    """Gives each thread that can run a turn."""
    _sleep(0)


def end_threads(dismiss: Callable[[], None]) -> bool:
    """Reports whether they all ended. Those that can be asked to leave are asked by dismiss."""
    global under_way, _forced
    under_way = True
    try:
        dismiss()
        if not any(_is_busy(frame) for frame in sys._current_frames().values()):
            give_way()
        return not others_exist() or _interrupt()
    finally:
        under_way = _forced = False
        _marked.clear()
        _looped.clear()


def _is_busy(frame: Any) -> bool:
    """Reports whether a thread would run the script's code if it had a turn."""
    return not frame.f_code.co_filename.startswith(OUR_FOLDER)


def _interrupt() -> bool:
    global _forced
    monitoring = sys.monitoring
    tool = next((tool for tool in range(5, -1, -1) if monitoring.get_tool(tool) is None), None)
    if tool is None:
        return False
    monitoring.use_tool_id(tool, "session")
    try:
        monitoring.register_callback(tool, _EVENTS.INSTRUCTION, _on_instruction)
        for event in (_EVENTS.PY_START, _EVENTS.PY_RETURN):
            monitoring.register_callback(tool, event, lambda *_: leave_if_due())
        # At the end of a loop's body or of a wait, no `with` is half entered or half left.
        monitoring.set_local_events(tool, _WAIT, _EVENTS.PY_START | _EVENTS.PY_RETURN)
        monitoring.set_events(tool, _EVENTS.INSTRUCTION)
        if _take_turns():
            return True
        _forced = True
        _marked.update(sys._current_frames())
        return _take_turns() or _take_turns_unlocked()
    finally:
        monitoring.set_events(tool, 0)
        monitoring.set_local_events(tool, _WAIT, 0)
        monitoring.free_tool_id(tool)


def _take_turns() -> bool:
    turns = fewest = 0
    while turns < _TURNS:
        # First, so that whoever is still in a wait afterwards is really blocked.
        give_way()
        left = _count_others()
        if not left:
            return True
        turns, fewest = (turns + 1, fewest) if 0 < fewest <= left else (0, left)
        for frame in sys._current_frames().values():
            if wake := WAKERS.get(frame.f_code):
                with suppress(KeyError, RuntimeError, ValueError):  # not waiting yet, or no longer
                    wake(frame.f_locals)
    return False


def _take_turns_unlocked() -> bool:
    """Frees threads that wait for a plain lock. Nothing tells which, so all open for a moment."""
    objects = gc.get_objects()
    locks: list[Any] = [lock for lock in objects if type(lock) in (_thread.LockType, _thread.RLock)]
    plain = [lock for lock in locks if type(lock) is _thread.LockType and lock.locked()]
    nested: list[Any] = [lock for lock in locks if hasattr(lock, "_is_owned")]
    states = [(lock, lock._release_save()) for lock in nested if lock._is_owned()]
    for _ in range(_TURNS):
        for lock in plain:
            if lock.locked():
                lock.release()
        if ended := _take_turns():
            break
    for lock in plain:
        lock.acquire(blocking=False)
    for lock, state in states:
        if not ended or not lock.acquire(blocking=False):
            return False
        lock.release()
        lock._acquire_restore(state)
    return ended


def leave_if_due() -> None:
    """Ends this thread if the call is over. A wait that WAKERS can end calls it afterwards."""
    if under_way and _thread.get_ident() != _main:
        raise SystemExit


def _on_instruction(code: CodeType, offset: int) -> object:
    # Not the event for jumps: CPython skips the frame's handlers for an exception from that.
    if code.co_filename.startswith(_BOOKKEEPING):
        return sys.monitoring.DISABLE
    thread = _thread.get_ident()
    if thread in _marked:
        _marked.remove(thread)
        leave_if_due()
    cleaning_up = not _forced and isinstance(sys.exception(), SystemExit)
    if code.co_code[offset] == _LOOP_END and not cleaning_up:
        # The jump itself can lie outside a `with` around the loop, so its target is safer.
        # But that can lie inside a `try` that swallows everything.
        if thread in _looped:
            leave_if_due()
        _looped.add(thread)
        _marked.add(thread)
    return None


def _wake_from_condition(names: Any) -> None:
    names["self"]._waiters.remove(names["waiter"])
    names["waiter"].release()


WAKERS: dict[CodeType, Callable[[Any], object]] = {
    _WAIT: _wake_from_condition,
    _Clock.sleep.__code__: lambda names: names["waiter"].release(),
    SimpleQueue.get.__code__: lambda names: names["self"].put(_WAKE_UP),
    event_loop._Waker.select.__code__: lambda names: names["self"].wake(),
}
