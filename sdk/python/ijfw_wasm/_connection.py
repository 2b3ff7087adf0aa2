"""The two-way protocol on one transport: it paces requests, and routes what comes back."""

from __future__ import annotations

import collections
import dataclasses
import itertools
import json
import os
import re
import threading
from collections.abc import Callable, Mapping
from typing import Any, Union

from ._messages import ComputeError, encode
from ._transport import Transport

# An event, an answer, or why there will be none.
Message = Union[dict[str, Any], ComputeError]

_ADDRESS = re.compile(rb'\{"id":(\d+),("event":)?')
_ids = itertools.count(1)


class Request:
    """One that waits in a lane: a session's name, or else how deep in tools it was made."""

    def __init__(
        self, fields: Mapping[str, Any], lane: str | int, deliver: Callable[[Message], None]
    ) -> None:
        self.id, self.lane, self.deliver = next(_ids), lane, deliver
        # The id comes first, where it is found even in a line that is too long.
        self.text = encode({"id": self.id, **fields})


@dataclasses.dataclass
class _Lane:
    places: int
    waiting: collections.OrderedDict[int, Request]
    taken: int = 0


class Connection:
    """Sends a request only when its lane has room, so that the server's queue stays empty.

    A session's lane has one place, and each depth has as many as there are jobs. So a script
    that a tool starts never waits for the place of the script that called the tool.
    """

    def __init__(self, transport: Transport, jobs: int) -> None:
        self._transport, self._jobs, self._pid = transport, jobs, os.getpid()
        self._lock = threading.RLock()  # the garbage collector may call close at any point
        self._lanes: dict[str | int, _Lane] = {}
        self._sent: dict[int, Request] = {}
        self._failure: tuple[str, str] | None = None
        transport.start(self._receive, lambda cause: self._fail(str(cause), cause.code))

    @property
    def usable(self) -> bool:
        return self._failure is None and self._pid == os.getpid()

    def submit(self, request: Request) -> None:
        with self._lock:
            if self._failure:
                raise ComputeError(*self._failure)
            if request.lane not in self._lanes:
                places = 1 if isinstance(request.lane, str) else self._jobs
                self._lanes[request.lane] = _Lane(places, collections.OrderedDict())
            self._lanes[request.lane].waiting[request.id] = request
            self._advance(request.lane)

    def cancel(self, request: Request) -> None:
        """Stops a request, unless it has been answered."""
        with self._lock:
            if request.id in self._sent:
                self.send(encode({"cancel": request.id}))
            elif lane := self._lanes.get(request.lane):
                lane.waiting.pop(request.id, None)

    def send(self, message: bytes) -> None:
        if self.usable:
            self._transport.send(message)

    def close(self) -> None:
        if self._pid == os.getpid():
            self._fail("the client was closed", "COMPUTE_CLIENT_CLOSED")
            self._transport.close()

    def _advance(self, key: str | int) -> None:
        lane = self._lanes[key]
        while lane.waiting and lane.taken < lane.places:
            _, request = lane.waiting.popitem(last=False)
            self._sent[request.id] = request
            lane.taken += 1
            self._transport.send(request.text)
            request.text = b""
        if not lane.taken:
            del self._lanes[key]

    def _receive(self, line: bytes) -> None:
        message: Message
        try:
            message = parsed = json.loads(line)
            number, is_answer = int(parsed["id"]), "event" not in parsed
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            # A script can make a value too long or deep for Python. That fails only its own run.
            if not (address := _ADDRESS.match(line)):
                text = line[:200].decode(errors="replace")
                self._fail(f"the server sent what answers nothing: {text}", "COMPUTE_CHILD_EXITED")
                self._transport.close()
                return
            number, is_answer = int(address[1]), not address[2]
            message = ComputeError(f"cannot read the script's value: {error}", "COMPUTE_BAD_VALUE")
        with self._lock:
            request = self._sent.get(number)
            if request and is_answer:
                del self._sent[number]
                self._lanes[request.lane].taken -= 1
                self._advance(request.lane)
        if request:
            request.deliver(message)

    def _fail(self, message: str, code: str) -> None:
        """Fails every request. None is tried again, as its script may have run."""
        with self._lock:
            requests = list(self._sent.values())
            for request in requests:
                self.cancel(request)
            self._failure = failure = self._failure or (message, code)
            for lane in self._lanes.values():
                requests += lane.waiting.values()
            self._sent.clear()
            self._lanes.clear()
        for request in requests:
            request.deliver(ComputeError(*failure))
