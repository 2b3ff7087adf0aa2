"""Has the host do zlib's compressing, for large data.

Each block is compressed on its own, with the end of the one before as its dictionary.
So the host keeps nothing, and a compressor can be copied, or rolled back with a session.
"""

import functools
import json
import sys
import zlib
from collections.abc import Buffer
from copy import copy as duplicate
from typing import Any, NoReturn, Self

from _ijfw import HostError, call

from .unbound import Unbound

# Less than this between two flushes is zlib's own work, byte for byte.
_BLOCK = 1 << 20
# The first bytes after a flush are not even held back.
_DIRECT = 64 << 10
_WINDOW = 32 << 10
_RAW, _ZLIB, _GZIP = -15, 15, 31
_USUAL_LEVEL = 6

_compress, _compressobj = zlib.compress, zlib.compressobj


def install() -> None:
    """Covers zlib.compress and compressobj, and through them gzip, zipfile and tarfile."""
    for function in (compress, compressobj):
        vars(zlib)[function.__name__] = Unbound(function, "zlib")


def size_of(data: Any) -> int:
    """Returns the bytes in a plain buffer, and 0 for what zlib should refuse."""
    if type(data) is bytes:
        return len(data)
    try:
        with memoryview(data) as view:
            return view.nbytes if view.c_contiguous else 0
    except (TypeError, ValueError):
        return 0


@functools.wraps(_compress)
def compress(data: Buffer, /, level: int = -1, wbits: int = _ZLIB) -> bytes:
    if size_of(data) < _BLOCK or not _is_usual(level, wbits):
        return _compress(data, level, wbits)
    compressor = compressobj(level, zlib.DEFLATED, wbits)
    compressor._take(data)
    output: bytes = compressor.flush()
    return output


@functools.wraps(_compressobj)
def compressobj(
    level: int = -1,
    method: int = zlib.DEFLATED,
    wbits: int = _ZLIB,
    memLevel: int = zlib.DEF_MEM_LEVEL,
    strategy: int = zlib.Z_DEFAULT_STRATEGY,
    *args: Any,
    **options: Any,
) -> Any:
    inner = _compressobj(level, method, wbits, memLevel, strategy, *args, **options)
    tuned = args or options or memLevel not in (8, 9) or strategy != 0
    if tuned or not _is_usual(level, wbits):
        return inner
    return object.__new__(Compress)._start(inner, level, wbits)


def _is_usual(level: object, wbits: object) -> bool:
    if type(level) is not int or type(wbits) is not int:
        return False
    return (level == -1 or 1 <= level <= 9) and wbits in (_RAW, _ZLIB, _GZIP)


class StandIn:
    """What our classes share with those of zlib's that they stand for."""

    __slots__ = ()

    def __new__(cls, *args: object, **options: object) -> Self:
        raise TypeError(f"cannot create 'zlib.{cls.__name__}' instances")

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"cannot pickle 'zlib.{type(self).__name__}' object")

    def __deepcopy__(self, memo: object, /) -> Self:
        return duplicate(self)


class Compress(StandIn):
    """A compressor that passes from zlib to the host when a block is full, and back at a flush."""

    __module__ = "zlib"

    def _start(self, inner: Any, level: int, wbits: int) -> Self:
        self._inner = inner  # None while the host is at work
        self._level = _USUAL_LEVEL if level < 0 else level
        self._wbits = wbits
        self._direct = _DIRECT
        self._held = bytearray()
        self._window = b""
        self._output: list[bytes] = []
        # The first inner writes its own trailer. Once it has gone, these make it.
        self._sum: int | None = None
        self._size = 0
        return self

    def compress(self, data: Buffer, /) -> bytes:
        """Returns a bytes object containing compressed data."""
        size = size_of(data)
        if size > self._direct:
            self._take(data)
        elif self._inner:
            self._direct -= size
            self._feed(data)
        else:
            zlib.adler32(data)  # which refuses what is no buffer
        return self._give()

    def flush(self, mode: int = zlib.Z_FINISH, /) -> bytes:
        """Return a bytes object containing any remaining compressed data."""
        if self._held and self._inner:
            self._feed(self._held)
            self._held.clear()
        elif not self._inner:
            self._compress_held()
            self._inner = _compressobj(self._level, zlib.DEFLATED, _RAW, zdict=self._window)
        self._output.append(self._inner.flush(mode))
        if mode == zlib.Z_FINISH:
            self._direct = sys.maxsize
            self._output.append(self._trailer())
        else:
            self._direct = max(self._direct, _DIRECT)
        return self._give()

    def copy(self) -> Self:
        """Return a copy of the compression object."""
        twin = object.__new__(type(self))
        vars(twin).update({name: duplicate(value) for name, value in vars(self).items()})
        return twin

    __copy__ = copy

    def _give(self) -> bytes:
        output = b"".join(self._output)
        self._output.clear()
        return output

    def _feed(self, data: Buffer) -> None:
        self._output.append(self._inner.compress(data))
        self._count(data)

    def _count(self, data: Buffer) -> None:
        if self._sum is None or self._wbits == _RAW:
            return
        service = "hash.crc32" if self._wbits == _GZIP else "hash.adler32"
        self._sum = int(call(service, self._sum, data))
        self._size += size_of(data)

    def _take(self, data: Buffer) -> None:
        self._direct = 0
        with memoryview(data) as whole, whole.cast("B") as view:
            for start in range(0, len(view), _BLOCK):
                self._held += view[start : start + _BLOCK]
                if len(self._held) >= _BLOCK:
                    if self._inner:
                        self._leave_zlib()
                    self._compress_held()

    def _leave_zlib(self) -> None:
        self._window = bytes(self._held[:_WINDOW])
        del self._held[:_WINDOW]
        self._feed(self._window)
        self._output.append(self._inner.flush(zlib.Z_SYNC_FLUSH))
        if self._sum is None:
            end = self._inner.flush()
            if self._wbits == _GZIP:
                self._size, self._sum = divmod(int.from_bytes(end[-8:], "little"), 1 << 32)
            else:
                self._sum = int.from_bytes(end[-4:])
        self._inner = None

    def _compress_held(self) -> None:
        held = self._held
        if held:
            self._output.append(_deflate(held, self._level, self._window))
            self._count(held)
            self._window = (self._window + held[-_WINDOW:])[-_WINDOW:]
            held.clear()

    def _trailer(self) -> bytes:
        if self._sum is None or self._wbits == _RAW:
            return b""
        if self._wbits == _ZLIB:
            return self._sum.to_bytes(4)
        return (self._size % (1 << 32) << 32 | self._sum).to_bytes(8, "little")


def _deflate(block: bytearray, level: int, window: bytes) -> bytes:
    """Returns raw data that ends on a byte, and leaves the stream open."""
    try:
        handle = call("codec.open", "DeflateRaw", level, 15, window)
    except HostError:  # too many streams are open
        inner = _compressobj(level, zlib.DEFLATED, _RAW, zdict=window)
        return inner.compress(block) + inner.flush(zlib.Z_SYNC_FLUSH)
    try:
        room = bytearray(len(block) + len(block) // 8 + 1024)
        read, written, _ = json.loads(call("codec.step", handle, zlib.Z_SYNC_FLUSH, room, block))
    finally:
        call("codec.close", handle)
    if read != len(block) or written == len(room):
        raise zlib.error("Error -5 while compressing data: the output outgrew its bound")
    return bytes(memoryview(room)[:written])
