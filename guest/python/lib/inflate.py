"""Has the host do zlib's decompressing, for large data.

Whatever the host cannot finish, zlib does again from the start, so errors are zlib's own.
"""

import functools
import importlib
import io
import json
import weakref
import zlib
from collections.abc import Buffer, Callable
from contextlib import suppress
from typing import Any, Self

from _ijfw import HostError, call

from .deflate import StandIn, size_of
from .unbound import Unbound

# Compressed bytes that are worth a stream on the host.
_LARGE = 32 << 10
_LONG_CHECKSUM = 8 << 10
_CHUNK = 256 << 10
_READ = 128 << 10
_RAW = -15
_EMPTY_STREAM = b"\x03\x00"

_decompress, _decompressobj, _crc32 = zlib.decompress, zlib.decompressobj, zlib.crc32
_ZlibDecompressor = vars(zlib)["_ZlibDecompressor"]


def install() -> None:
    """Covers zlib.decompress and crc32, what a decompressobj gets in one piece, and gzip files."""
    for function in (crc32, decompress, decompressobj):
        vars(zlib)[function.__name__] = Unbound(function, "zlib")
    _adapt(importlib.import_module("gzip")._GzipReader)


@functools.wraps(_crc32)
def crc32(data: Buffer, value: int = 0, /) -> int:
    size = len(data) if type(data) is bytes else size_of(data)
    if size < _LONG_CHECKSUM or type(value) is not int:
        return _crc32(data, value)
    return int(call("hash.crc32", value & 0xFFFFFFFF, data))


class _Stream:
    """A decompressor on the host. It raises HostError for anything but whole, valid data."""

    _handle = b""

    def __init__(self, kind: str, data: Buffer, more: Callable[[], bytes] = bytes) -> None:
        self.ended = False
        self._data, self._used = memoryview(data).cast("B"), 0
        self._more, self._starved = more, False
        self._room = memoryview(bytearray(_CHUNK))
        self._handle = call("codec.open", kind, 0, 15, b"")

    def read(self) -> memoryview:
        """Returns the next output, which may be empty, and is valid until the next call."""
        if self._starved:
            self._data, self._used = memoryview(self._more()), 0
            if not self._data:
                raise HostError("the data is cut short")
        reply = call("codec.step", self._handle, 0, self._room, self._data[self._used :])
        used, written, self.ended, *fault = json.loads(reply.decode())
        self._used += used
        if fault or self._used < 0:
            raise HostError(*fault)
        self._starved = written < _CHUNK
        return self._room[:written]

    def unused(self) -> bytes:
        """Returns what followed the end."""
        return bytes(self._data[self._used :])

    def close(self) -> None:
        if self._handle:
            call("codec.close", self._handle)
            self._handle = b""
            self._data.release()

    __del__ = close


def _kind_of(data: Any, wbits: object) -> str | None:
    """Names the host's decoder, if it would judge the header as zlib does."""
    if type(wbits) is not int or size_of(data) < _LARGE:
        return None
    if wbits == _RAW:
        return "InflateRaw"
    start = bytes(memoryview(data).cast("B")[:4])
    if wbits in (15, 47) and start[0] == 0x78:
        return "Inflate"
    if wbits in (31, 47) and start[:3] == b"\x1f\x8b\x08" and start[3] < 0x20:
        return "GunzipMember"
    return None


def _inflate_whole(data: Buffer, wbits: object, most: int = 0) -> tuple[bytes, bytes] | None:
    """Returns the output and what follows the end, if the host gets there in under most bytes."""
    kind = _kind_of(data, wbits)
    if kind is None:
        return None
    output = io.BytesIO()
    with suppress(HostError):
        stream = _Stream(kind, data)
        try:
            while not stream.ended:
                output.write(stream.read())
                if 0 < most <= output.tell():
                    return None
            return output.getvalue(), stream.unused()
        finally:
            stream.close()
    return None


@functools.wraps(_decompress)
def decompress(data: Buffer, /, wbits: int = 15, bufsize: int = zlib.DEF_BUF_SIZE) -> bytes:
    if type(bufsize) is int and 0 <= bufsize < 1 << 31 and (whole := _inflate_whole(data, wbits)):
        return whole[0]
    return _decompress(data, wbits, bufsize)


@functools.wraps(_decompressobj)
def decompressobj(wbits: int = 15, *args: Any, **options: Any) -> Any:
    inner = _decompressobj(wbits, *args, **options)
    return inner if args or options else object.__new__(Decompress)._start(inner, wbits)


class Decompress(StandIn):
    """zlib's decompressor, but the host has a try at the first piece, which is often all."""

    __module__ = "zlib"
    __slots__ = ("_inner", "_wbits")

    def _start(self, inner: Any, wbits: int | None) -> Self:
        self._inner = inner
        self._wbits = wbits  # None after the first piece
        return self

    def decompress(self, data: Buffer, /, max_length: int = 0) -> bytes:
        """Return a bytes object containing the decompressed version of the data."""
        if self._wbits is not None:
            wbits, self._wbits = self._wbits, None
            roomy = type(max_length) is int and (max_length == 0 or _CHUNK < max_length < 1 << 31)
            if roomy and (whole := _inflate_whole(data, wbits, max_length)):
                self._inner = _decompressobj(_RAW)
                self._inner.decompress(_EMPTY_STREAM + whole[1])
                return whole[0]
        output: bytes = self._inner.decompress(data, max_length)
        return output

    def flush(self, length: int = zlib.DEF_BUF_SIZE, /) -> bytes:
        """Return a bytes object containing any remaining decompressed data."""
        self._wbits = None
        output: bytes = self._inner.flush(length)
        return output

    eof = property(lambda self: self._inner.eof)
    unused_data = property(lambda self: self._inner.unused_data)
    unconsumed_tail = property(lambda self: self._inner.unconsumed_tail)

    def copy(self) -> Self:
        """Return a copy of the decompression object."""
        return object.__new__(type(self))._start(self._inner.copy(), self._wbits)

    __copy__ = copy


def _adapt(reader_type: Any) -> None:
    original = reader_type.__init__

    def initialize(reader: Any, fp: Any) -> None:
        original(reader, fp)
        reader._decomp_factory = functools.partial(_Member, weakref.proxy(reader))
        reader._decompressor = reader._decomp_factory()

    reader_type.__init__ = initialize


class _Member:
    """Decompresses one member for a gzip reader, or puts zlib's decompressor in its own place.

    After the first piece it reads the file by itself. It stays ahead of its
    output, because the reader takes an empty answer for the end of the file.
    """

    eof, needs_input, unused_data = False, True, b""

    def __init__(self, reader: Any, wbits: int = _RAW) -> None:
        self._reader = reader
        self._ready = memoryview(b"")
        self._given = 0

    def decompress(self, data: bytes, size: int) -> bytes:
        if self.needs_input and not self._begin(data):
            output: bytes = self._step_aside().decompress(data, size)
            return output
        try:
            self._fill()
            output, self._ready = bytes(self._ready[:size]), self._ready[size:]
            self._fill()
        except HostError:
            return self._start_again(min(size, _CHUNK))
        self._given += len(output)
        if not self._ready:
            self.eof, self.unused_data = True, self._stream.unused()
        return output

    def _fill(self) -> None:
        while not self._ready and not self._stream.ended:
            self._ready = self._stream.read()

    def _begin(self, data: bytes) -> bool:
        source = self._reader._fp
        with suppress(AttributeError, OSError, HostError):
            if len(data) >= _LARGE and _can_go_back(source.file):
                self._start = source.file.tell() - len(data)
                self._stream = _Stream("InflateRaw", data, functools.partial(source.read, _READ))
                self.needs_input = False
        return not self.needs_input

    def _step_aside(self) -> Any:
        self._reader._decompressor = inner = _ZlibDecompressor(_RAW)
        return inner

    def _start_again(self, size: int) -> bytes:
        source, inner, skip = self._reader._fp, self._step_aside(), self._given
        source.seek(self._start)
        while True:
            hungry = inner.needs_input
            data = source.read(_READ) if hungry else b""
            output: bytes = inner.decompress(data, min(skip, _CHUNK) or size)
            if output and not skip:
                return output
            skip -= len(output)
            if inner.eof or (hungry and not data and not output):
                raise EOFError("Compressed file ended before the end-of-stream marker was reached")


def _can_go_back(file: Any) -> bool:
    """Trusts only plain files: wrappers, GzipFile for one, claim to be seekable over a pipe."""
    raw = file.raw if type(file) in (io.BufferedReader, io.BufferedRandom) else file
    return type(raw) in (io.FileIO, io.BytesIO) and bool(raw.seekable())
