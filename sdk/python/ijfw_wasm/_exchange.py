"""One request from start to answer, with its output and the calls to its tools."""

from __future__ import annotations

import asyncio
import concurrent.futures
import contextlib
import contextvars
import functools
import inspect
import os
import queue
import sys
import threading
from collections.abc import Awaitable, Mapping
from typing import Any

from ._connection import Connection, Message, Request
from ._messages import ComputeError, encode, fields_of
from ._tools import Tool

MAX_DEPTH = 8  # of scripts that tools start, counting the first
_POLL = 0.05  # seconds between looks at what cannot wake a wait

# The exchange whose tool is running.
_caller: contextvars.ContextVar[Exchange | None] = contextvars.ContextVar("caller", default=None)


class Exchange:
    """Use it once, through wait or wait_async. It takes its turn in session, if that is given."""

    def __init__(self, connection: Connection, options: Mapping[str, Any], session: str | None):
        options = dict(options)
        self._connection, self._session = connection, session
        self._listeners = {name: options.pop(f"on_{name}", None) for name in ("stdout", "stderr")}
        tools: dict[str, Tool] | None = options.pop("tools", None)
        self._fields, self._tools = fields_of(options), tools or {}
        if tools is not None:
            self._fields["tools"] = [{"name": name, **t._fields} for name, t in tools.items()]
        if any(self._listeners.values()):
            self._fields["stream"] = True
        self._awaited: set[concurrent.futures.Future[None]] = set()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._ended = False

        caller = _caller.get()
        chain: list[Exchange] = [*caller._callers, caller] if caller else []
        self._callers: list[Exchange] = [outer for outer in chain if not outer._ended]
        self._depth: int = max((outer._depth + 1 for outer in self._callers), default=0)
        if self._depth >= MAX_DEPTH:
            message = f"tools have started scripts {MAX_DEPTH} deep, which is the most"
            raise ComputeError(message, "COMPUTE_BAD_REQUEST")
        if session and any(outer._session == session for outer in self._callers):
            message = "a tool cannot use the session that is waiting for it: use another"
            raise ComputeError(message, "COMPUTE_BAD_REQUEST")

    def wait(self, cancel: threading.Event | None = None) -> dict[str, Any]:
        """Returns the answer. Whatever ends the wait first, such as Ctrl-C, stops the script."""
        inbox: queue.SimpleQueue[Message] = queue.SimpleQueue()
        request = Request(self._fields, self._session or self._depth, inbox.put)
        timeout = _POLL if cancel or sys.platform == "win32" else None
        try:
            if not (cancel and cancel.is_set()):
                self._connection.submit(request)
            while not (cancel and cancel.is_set()):
                try:
                    message = _checked(inbox.get(timeout=timeout))
                except queue.Empty:
                    continue
                if "event" not in message:
                    return message
                if inspect.isawaitable(outcome := self._handle(message)):
                    self._schedule(outcome).result()
            raise ComputeError("the run was cancelled", "COMPUTE_CANCELED")
        finally:
            self._end(request)

    async def wait_async(self) -> dict[str, Any]:
        """Returns the answer. Cancelling the task stops the script."""
        self._loop = loop = asyncio.get_running_loop()
        inbox: asyncio.Queue[Message] = asyncio.Queue()

        def deliver(message: Message) -> None:
            with contextlib.suppress(RuntimeError):  # the loop has been closed
                loop.call_soon_threadsafe(inbox.put_nowait, message)

        request = Request(self._fields, self._session or self._depth, deliver)
        try:
            self._connection.submit(request)
            while "event" in (message := _checked(await inbox.get())):
                if inspect.isawaitable(outcome := self._handle(message)):
                    await outcome
            return message
        finally:
            self._end(request)

    def _end(self, request: Request) -> None:
        self._ended = True
        if "closeSession" not in self._fields:
            self._connection.cancel(request)
        for future in self._awaited.copy():
            future.cancel()

    def _handle(self, event: dict[str, Any]) -> object:
        if event["event"] != "call":
            listener = self._listeners.get(event["event"])
            return listener(event["data"]) if listener else None
        tool, context = self._tools[event["name"]], contextvars.copy_context()
        context.run(_caller.set, self)
        work = functools.partial(self._call, tool, event["call"], event["args"])
        if inspect.iscoroutinefunction(tool.function):
            context.run(work)
        else:  # the server caps how many are under way
            threading.Thread(target=context.run, args=[work], name=tool.name, daemon=True).start()
        return None

    def _call(self, tool: Tool, number: int, args: list[Any]) -> None:
        def reply(result: object) -> None:
            self._connection.send(encode({"reply": number, "result": result}))

        def fail(error: BaseException) -> None:
            text = f"{type(error).__name__}: {error}".encode(errors="replace").decode()
            self._connection.send(encode({"reply": number, "error": text}))

        async def finish(outcome: Awaitable[object]) -> None:
            try:
                reply(await outcome)
            except BaseException as error:
                fail(error)

        try:
            if inspect.isawaitable(outcome := tool._call(args)):
                self._schedule(finish(outcome))
            else:
                reply(outcome)
        except BaseException as error:
            fail(error)
            if isinstance(error, KeyboardInterrupt):
                raise

    def _schedule(self, work: Awaitable[object]) -> concurrent.futures.Future[None]:
        async def run() -> None:
            await work

        future = asyncio.run_coroutine_threadsafe(run(), self._loop or _background_loop())
        self._awaited.add(future)
        future.add_done_callback(self._awaited.discard)
        if self._ended:
            future.cancel()
        return future


def _checked(message: Message) -> dict[str, Any]:
    if isinstance(message, ComputeError):
        raise message
    if "code" in message and "event" not in message:
        raise ComputeError(message["error"], message["code"])
    return message


_loops: dict[int, asyncio.AbstractEventLoop] = {}  # by process, since a fork has no threads


def _background_loop() -> asyncio.AbstractEventLoop:
    """Returns the one loop on which the blocking API runs async tools, which may share things."""
    pid = os.getpid()
    if pid not in _loops:
        loop = asyncio.new_event_loop()
        if _loops.setdefault(pid, loop) is loop:
            threading.Thread(target=loop.run_forever, name="ijfw-wasm tools", daemon=True).start()
        else:
            loop.close()
    return _loops[pid]
