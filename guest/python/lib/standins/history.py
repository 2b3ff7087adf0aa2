"""readline without a terminal: input() never edits a line, but settings and history work."""

import os
from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import provide

Path = str | bytes | os.PathLike[str] | None

# What matters only while a line is being edited.
_IDLE = """
    parse_and_bind redisplay set_auto_history set_completion_display_matches_hook
    set_pre_input_hook set_startup_hook
"""

_RELEASE = 0x802

_lines: list[str] = []
_state: dict[str, Any] = {
    "begidx": 0,
    "completer": None,
    "completer_delims": " \t\n`~!@#$%^&*()-=+[{]}\\|;:'\",<>/?",
    "completion_type": 0,
    "endidx": 0,
    "history_length": -1,
    "line_buffer": "",
}


def _open(path: Path, mode: str) -> Any:
    name = os.path.expanduser("~/.history") if path is None else path
    return open(name, mode, encoding="utf-8", errors="surrogateescape", newline="\n")


def _read(path: Path) -> list[str]:
    with _open(path, "r") as file:
        return [text for line in file if (text := line.rstrip("\r\n"))]


def _write(path: Path, lines: list[str]) -> None:
    limit = _state["history_length"]
    with _open(path, "w") as file:
        file.writelines(f"{line}\n" for line in (lines if limit < 0 else _last(limit, lines)))


def _last(count: int, lines: list[str]) -> list[str]:
    return lines[max(len(lines) - count, 0) :]


def _checked(position: int) -> int:
    if position < 0:
        raise ValueError("History index cannot be negative")
    if position >= len(_lines):
        raise ValueError(f"No history item at position {position}")
    return position


def add_history(line: str, /) -> None:
    """Add an item to the history buffer."""
    _lines.append(line)


def clear_history() -> None:
    """Clear the current readline history."""
    _lines.clear()


def get_current_history_length() -> int:
    """Return the current (not the maximum) length of history."""
    return len(_lines)


def get_history_item(index: int, /) -> str | None:
    """Return the current contents of history item at one-based index."""
    return _lines[index - 1] if 0 < index <= len(_lines) else None


def remove_history_item(position: int, /) -> None:
    """Remove history item given by its zero-based position."""
    del _lines[_checked(position)]


def replace_history_item(position: int, line: str, /) -> None:
    """Replace history item given by its zero-based position with contents of line."""
    _lines[_checked(position)] = line


def read_history_file(path: Path = None, /) -> None:
    """Load a readline history file."""
    _lines.extend(_read(path))


def write_history_file(path: Path = None, /) -> None:
    """Save a readline history file."""
    _write(path, _lines)


def append_history_file(count: int, path: Path = None, /) -> None:
    """Append the last items of the history list to a file."""
    if count < 0:
        raise ValueError("nelements must be positive")
    _write(path, _read(path) + _last(count, _lines))


def read_init_file(path: Path = None, /) -> None:
    """Execute a readline initialization file, which can only bind keys."""
    os.stat(os.path.expanduser("~/.inputrc") if path is None else path)


def insert_text(text: str, /) -> None:
    """Insert text at the cursor position."""
    _state["line_buffer"] += text


def set_completer(function: Callable[[str, int], str | None] | None = None, /) -> None:
    """Set or remove the completer function."""
    if function is not None and not callable(function):
        raise TypeError("set_completer(func): argument not callable")
    _state["completer"] = function


def set_completer_delims(delimiters: str, /) -> None:
    """Set the word delimiters for completion."""
    _state["completer_delims"] = delimiters


def set_history_length(length: int, /) -> None:
    """Set the maximal number of lines which will be written to the history file."""
    _state["history_length"] = length


def fill(module: ModuleType) -> None:
    """Fills readline."""
    provide(module, add_history, append_history_file, clear_history, get_current_history_length)
    provide(module, get_history_item, insert_text, read_history_file, read_init_file)
    provide(module, remove_history_item, replace_history_item, set_completer)
    provide(module, set_completer_delims, set_history_length, write_history_file)
    for name in _state:
        setattr(module, f"get_{name}", lambda name=name: _state[name])
    for name in _IDLE.split():
        setattr(module, name, lambda _setting=None, /: None)
    module.__doc__ = "Importing this module enables command line editing using GNU readline."
    vars(module).update(backend="readline", _READLINE_VERSION=_RELEASE)
    vars(module).update(_READLINE_RUNTIME_VERSION=_RELEASE, _READLINE_LIBRARY_VERSION="8.2")
