"""Gives time.strftime, and so datetime's, the conversions and flags of glibc.

wasi-libc answers with an empty string if any part of a format is new to it.
"""

import functools
import re
import time
from typing import Any

_DIRECTIVE = re.compile(r"%([-_0^#]*)([0-9]*)[EO]?(.?)", re.DOTALL)
_TEXTS = frozenset("aAbBcDFhnprRtTxXzZ%")
_NUMBERS = frozenset("CdeGgHIjmMsSuUVwWyY")
_KNOWN = _TEXTS | _NUMBERS
_SPACED_HOURS = {"k": "H", "l": "I"}

_strftime = time.strftime


def install() -> None:
    """Replaces the function in the module time, where datetime looks for it at each call."""
    strftime.__module__, strftime.__doc__ = "time", _strftime.__doc__
    vars(time)["strftime"] = strftime


def strftime(template: str, /, *moment: Any) -> str:
    if not isinstance(template, str) or _is_plain(template):
        return _strftime(template, *moment)
    fixed = moment or (time.localtime(),)
    return _DIRECTIVE.sub(lambda directive: _convert(directive, fixed), template)


@functools.lru_cache
def _is_plain(template: str) -> bool:
    return all(found[0][1:] in _KNOWN for found in _DIRECTIVE.finditer(template))


def _convert(directive: re.Match[str], moment: tuple[Any, ...]) -> str:
    flags, digits, letter = directive.groups()
    width = int(digits or 0)
    padding = next((flag for flag in reversed(flags) if flag in "-_0"), "")
    if letter in _NUMBERS or letter in _SPACED_HOURS:
        text = _strftime("%" + _SPACED_HOURS.get(letter, letter), *moment)
        padding = padding or ("_" if letter in "ekls" else "0")
        if padding != "-":
            width = max(width, len(text))
        text = str(int(text))
        return text.zfill(width) if padding == "0" else text.rjust(width)

    if letter == "P" or (letter in ("p", "Z") and "#" in flags):
        text = _strftime("%Z" if letter == "Z" else "%p", *moment).lower()
    else:
        text = _strftime("%" + letter, *moment) if letter in _TEXTS else directive[0]
        if "^" in flags or ("#" in flags and letter in ("a", "A", "b", "B", "h")):
            text = text.upper()
    return text.rjust(width, "0" if padding == "0" else " ")
