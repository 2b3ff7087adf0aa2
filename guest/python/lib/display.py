"""Words the value of a cell: its repr, abridged if that would be huge."""

from collections import Counter, OrderedDict, defaultdict, deque
from itertools import islice
from typing import Any

from _ijfw import call

# A value is huge beyond about this many characters, each item counting as a few.
_HUGE = 1 << 20
_ITEM_SIZE = 10
# What is then shown: of each container, of each text, and in all.
_ITEMS = 100
_CHARACTERS = 2000
_TOTAL = 20_000
_DEPTH = 8

_TEXTS = frozenset((str, bytes, bytearray))
_BRACKETS: dict[type, tuple[str, str]] = {
    list: ("[", "]"),
    tuple: ("(", ")"),
    set: ("{", "}"),
    dict: ("{", "}"),
    deque: ("deque([", "])"),
    **{
        kind: (kind.__name__ + "({", "})")
        for kind in (frozenset, Counter, OrderedDict, defaultdict)
    },
}


def describe(value: object) -> str:
    """Returns the text to show. A repr that fails is a warning, since the cell itself has run."""
    try:
        return _abridge(value, _TOTAL, _DEPTH) if _is_huge(value) else repr(value)
    except Exception as error:
        reason = type(error).__name__
        if error.args and type(error.args[0]) is str:
            reason += f": {error.args[0][:200]}"
        call(
            "run.warn",
            f"the value could not be shown: repr() raised {reason}".encode(errors="replace"),
        )
        return f"<{type(value).__name__} object>"


def _is_huge(value: object) -> bool:
    size = 0
    pending: list[Any] = [value]
    seen = set()
    for item in pending:  # which grows
        if type(item) in _TEXTS:
            size += len(item)
        elif type(item) in _BRACKETS:
            size += len(item) * _ITEM_SIZE
            if size <= _HUGE and id(item) not in seen:
                seen.add(id(item))
                pending += item
                if isinstance(item, dict):
                    pending += item.values()
        if size > _HUGE:
            return True
    return False


def _abridge(value: Any, room: int, depth: int) -> str:
    kind = type(value)
    if kind in _TEXTS and len(value) > _CHARACTERS:
        unit = "characters" if kind is str else "bytes"
        return f"{value[:_CHARACTERS]!r}... {len(value) - _CHARACTERS} more {unit}"
    if kind not in _BRACKETS or not value:
        return repr(value)
    parts = []
    for item in islice(value, _ITEMS if depth else 0):
        if room <= 0:
            break
        part = _abridge(item, room, depth - 1)
        if isinstance(value, dict):
            part += f": {_abridge(value[item], room, depth - 1)}"
        parts.append(part)
        room -= len(part)
    if len(parts) < len(value):
        parts.append(f"... {len(value) - len(parts)} more items")
    elif kind is tuple and len(parts) == 1:
        parts[0] += ","
    opening, closing = _BRACKETS[kind]
    return opening + ", ".join(parts) + closing
