"""Lowers xz's preset 9, whose compressor takes 674 MiB, to one that fits the default limit.

Preset 8 differs only in the size of its dictionary, which is 32 MiB.
"""

import functools
import lzma
from typing import Any

from _ijfw import call

_compress = lzma.compress
_open_file = lzma.LZMAFile.__init__


def install() -> None:
    """Covers lzma.compress, and LZMAFile with lzma.open and tarfile."""
    lzma.compress = compress
    lzma.LZMAFile.__init__ = _init_file  # type: ignore[method-assign]


def _affordable(preset: int | None) -> int | None:
    if not isinstance(preset, int) or preset & ~lzma.PRESET_EXTREME != 9:
        return preset
    call(
        "run.warn",
        "lzma compresses at preset 8 in place of 9, which needs 674 MiB: "
        "sizes differ only for data over 32 MiB",
    )
    return preset - 1


@functools.wraps(_compress)
def compress(
    data: Any,
    format: int = lzma.FORMAT_XZ,
    check: int = -1,
    preset: int | None = None,
    filters: Any = None,
) -> bytes:
    return _compress(data, format, check, _affordable(preset), filters)


@functools.wraps(_open_file)
def _init_file(*args: Any, preset: int | None = None, **options: Any) -> None:
    _open_file(*args, preset=_affordable(preset), **options)
