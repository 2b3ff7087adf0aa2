"""Options, results and errors, and their JSON."""

from __future__ import annotations

import base64
import dataclasses
import enum
import functools
import json
import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Union

if TYPE_CHECKING:
    from ._tools import Tool

    Path = Union[str, os.PathLike[str]]
    Function = Union[Callable[..., Any], Tool]


class ComputeError(Exception):
    """There is no result to give. code says why, such as "COMPUTE_BAD_REQUEST"."""

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message, code)
        self.code = code

    def __str__(self) -> str:
        return str(self.args[0])


class Options(TypedDict, total=False):
    """The fields of a batch request in snake case, and what the client does around it."""

    language: str
    args: Sequence[str]
    stdin: str
    files: Mapping[str, str | bytes]
    inputs: Mapping[str, Any]
    return_value: bool
    return_files: bool
    repeatable: bool

    tools: Sequence[Function] | Mapping[str, Function]
    on_stdout: Callable[[str], object]
    on_stderr: Callable[[str], object]

    project_root: Path
    cwd: Literal["scratch", "project"]
    read_paths: Sequence[Path]
    allowed_paths: Sequence[Path]
    python_paths: Sequence[Path]
    hide: Sequence[str]
    overlay: bool
    allow_run: Sequence[str]
    allow_hosts: Sequence[str]
    allow_net: bool
    env: Mapping[str, str]

    timeout_ms: int
    fuel: int
    memory_bytes: int
    disk_bytes: int
    deterministic: bool

    engine: str
    vm_only: bool
    sandbox: str
    allow_degraded: bool
    session_id: str


@dataclasses.dataclass(frozen=True)
class ScriptException:
    """The uncaught error that ended a script."""

    type: str
    message: str
    traceback: str


@dataclasses.dataclass
class Result:
    """How a script ended. raw is the whole answer, with any field that a later release adds."""

    stdout: str = ""
    stderr: str = ""
    exit_code: int | None = None
    reason: str = ""
    result: Any = None
    exception: ScriptException | None = None
    files: dict[str, bytes] = dataclasses.field(default_factory=dict)
    warnings: list[str] = dataclasses.field(default_factory=list)
    truncated: bool = False
    timed_out: bool = False
    signal: str | None = None
    duration_ms: int = 0
    queued_ms: int = 0
    host_calls: int = 0
    fuel_used: int | None = None
    peak_memory_bytes: int | None = None
    log_path: str | None = None
    engine: str | None = None
    sandbox: dict[str, Any] = dataclasses.field(default_factory=dict)
    changes: list[dict[str, str]] | None = None
    patch: str | None = None
    value: str | None = None
    rolled_back: bool = False
    raw: dict[str, Any] = dataclasses.field(default_factory=dict, repr=False)

    @property
    def ok(self) -> bool:
        """Whether the script ended by itself, with the exit code 0."""
        return self.exit_code == 0


@functools.lru_cache
def _camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.capitalize, rest))


_RESULT_NAMES = {_camel(field.name): field.name for field in dataclasses.fields(Result)}


def result_of(answer: dict[str, Any]) -> Result:
    fields = {_RESULT_NAMES[key]: value for key, value in answer.items() if key in _RESULT_NAMES}
    if error := answer.get("exception"):
        fields["exception"] = ScriptException(error["type"], error["message"], error["traceback"])
    fields["files"] = {
        name: form.encode() if isinstance(form, str) else base64.b64decode(form["base64"])
        for name, form in (answer.get("files") or {}).items()
    }
    fields["raw"] = answer
    return Result(**fields)


def merge(defaults: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """Lays options over defaults as a request lies over the flags: only hide and env add."""
    given = {name: value for name, value in options.items() if value is not None}
    if isinstance(given.get("hide"), str):
        raise ComputeError("hide must be a list of patterns", "COMPUTE_BAD_REQUEST")
    if "hide" in given:
        given["hide"] = [*defaults.get("hide", ()), *given["hide"]]
    if "env" in given:
        given["env"] = {**defaults.get("env", {}), **given["env"]}
    return {**defaults, **given}


def fields_of(options: Mapping[str, Any]) -> dict[str, Any]:
    """Returns options as a request has them. The server refuses those that it does not know."""
    fields = {_camel(name): value for name, value in options.items()}
    if isinstance(fields.get("files"), Mapping):
        fields["files"] = {
            name: {"base64": base64.b64encode(data).decode()}
            if isinstance(data, (bytes, bytearray, memoryview))
            else data
            for name, data in fields["files"].items()
        }
    return fields


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif isinstance(value, Mapping):
        value = dict(value)
    elif isinstance(value, enum.Enum):
        value = value.value
    elif isinstance(value, os.PathLike):
        value = os.fspath(value)
    else:
        raise TypeError(f"JSON cannot carry a value of type {type(value).__name__}")
    _check_keys(value)
    return value


def _check_keys(value: object) -> None:
    """Refuses the keys that json would turn into strings."""
    if isinstance(value, dict):
        for key in value:
            if not isinstance(key, str):
                raise TypeError(f"JSON cannot carry the key {key!r}, which is not a string")
        value = list(value.values())
    if isinstance(value, (list, tuple)):
        for item in value:
            if isinstance(item, (dict, list, tuple)):
                _check_keys(item)


_ENCODER = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain
)


def encode(message: Mapping[str, Any]) -> bytes:
    """Returns a message as JSON, or raises where that would change a value."""
    try:
        text = _ENCODER.encode(message)
        _check_keys(message)
        return text.encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise ComputeError(f"cannot send this as JSON: {error}", "COMPUTE_BAD_REQUEST") from None
