"""Run untrusted Python, JavaScript and TypeScript in a WebAssembly sandbox.

Start with run(), or run_async() under asyncio. A Client or an AsyncClient adds defaults and
sessions. Any function can be a tool that scripts call, and Tool changes how it is offered.

All of them talk to a child process, `ijfw-wasm batch`, which holds every rule.
"""

from ._client import AsyncClient, AsyncSession, Client, Session, run, run_async
from ._messages import ComputeError, Options, Result, ScriptException
from ._tools import Tool

__all__ = [
    "AsyncClient",
    "AsyncSession",
    "Client",
    "ComputeError",
    "Options",
    "Result",
    "ScriptException",
    "Session",
    "Tool",
    "run",
    "run_async",
]
