"""Reads a 32-bit ARM shared library. The loader and the recipe both use this."""

import struct
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

# Kinds of segment.
LOAD, DYNAMIC, NOTE, TLS, ARM_EXIDX = 1, 2, 4, 7, 0x70000001
# Tags of the dynamic section.
NEEDED, PLTRELSZ, STRTAB, SYMTAB, STRSZ, INIT, REL, RELSZ, JMPREL = 1, 2, 5, 6, 10, 12, 17, 18, 23
INIT_ARRAY, INIT_ARRAYSZ = 25, 27
# Kinds of relocation.
ABS32, TLS_DTPMOD32, TLS_DTPOFF32, GLOB_DAT, JUMP_SLOT, RELATIVE = 2, 17, 18, 21, 22, 23
# Kinds of symbol.
OBJECT, FUNCTION, THREAD_LOCAL = 1, 2, 6

_HEADER = struct.Struct("<6s12xH8xII8xH2xH2x")
_SEGMENT = struct.Struct("<III4xIII4x")
_SECTION = struct.Struct("<4xI12xI16x")
_SYMBOL = struct.Struct("<III Bx H")
_MAGIC, _ARM, _DYNSYM, _WEAK, _BUILD_ID = b"\x7fELF\1\1", 40, 11, 2, 3

# Instructions that cannot work here, by build id and address, and what takes their place.
_AMENDMENTS = {
    # pydantic-core reads the version of Linux's atomic helpers, at the top of memory. Ours is 4.
    "9290559ecc1061197e0d6d8890fbf093d8b63d5f": {0x27248: 0xE3A04004},
}


class Segment(NamedTuple):
    kind: int
    offset: int
    address: int
    file_size: int
    size: int
    flags: int


class Symbol(NamedTuple):
    name: str
    value: int
    kind: int
    defined: bool
    weak: bool


class Layout:
    """What a file's headers say, which is enough to make room for it."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        header = self._read(0, _HEADER.size).ljust(_HEADER.size)
        magic, machine, segments, sections, segment_count, section_count = _HEADER.unpack(header)
        if magic != _MAGIC or machine != _ARM:
            raise ImportError(f"{file.name} is not a library for 32-bit ARM")
        table = self._read(segments, segment_count * _SEGMENT.size)
        self.segments = list(map(Segment._make, _SEGMENT.iter_unpack(table)))
        self.size = max(s.address + s.size for s in self.segments if s.kind == LOAD)
        table = self._read(sections, section_count * _SECTION.size)
        self.symbols_size: int = dict(_SECTION.iter_unpack(table))[_DYNSYM]

    def _read(self, offset: int, size: int) -> bytes:
        self._file.seek(offset)
        return self._file.read(size)

    def segment(self, kind: int) -> Segment:
        """Returns the segment of a kind, or an empty one."""
        return next((s for s in self.segments if s.kind == kind), Segment(kind, 0, 0, 0, 0, 0))

    def read_into(self, memory: memoryview) -> None:
        """Puts each segment at its address in memory, which starts as zeros."""
        for segment in self.segments:
            if segment.kind == LOAD:
                self._file.seek(segment.offset)
                room = memory[segment.address :][: segment.file_size]
                if self._file.readinto(room) != len(room):  # type: ignore[attr-defined]
                    raise ImportError(f"{self._file.name} is cut short")


class Image:
    """A library as it lies in memory, before it is linked."""

    def __init__(self, layout: Layout, memory: memoryview) -> None:
        layout.read_into(memory)
        self.layout = layout
        self.memory = memory
        self.words = memory[: len(memory) & ~3].cast("I")
        for address, word in _AMENDMENTS.get(self.build_id(), {}).items():
            self.words[address >> 2] = word
        dynamic = layout.segment(DYNAMIC)
        entries = list(struct.iter_unpack("<II", self._part(dynamic.address, dynamic.size)))
        self.tags: dict[int, int] = dict(entries)
        strings = str(self._part(self.tags[STRTAB], self.tags[STRSZ]), "latin-1")

        def text(start: int) -> str:
            return strings[start : strings.index("\0", start)]

        self.needed = [text(value) for tag, value in entries if tag == NEEDED]
        table = self._part(self.tags[SYMTAB], layout.symbols_size)
        self.symbols = [
            Symbol(text(name), value, info & 15, section != 0, info >> 4 == _WEAK)
            for name, value, _, info, section in _SYMBOL.iter_unpack(table)
        ]

    def _part(self, address: int, size: int) -> memoryview:
        return self.memory[address : address + size]

    def build_id(self) -> str:
        """Returns the linker's hash of the library, or nothing."""
        for note in self.layout.segments:
            if note.kind == NOTE:
                name_size, size, kind = struct.unpack_from("<III", self.memory, note.address)
                if kind == _BUILD_ID:
                    return self._part(note.address + 12 + name_size, size).hex()
        return ""

    def relocations(self) -> Iterator[tuple[int, int]]:
        """Yields each one's address, and its symbol's index times 256 plus its kind."""
        for start, size in ((REL, RELSZ), (JMPREL, PLTRELSZ)):
            table = self._part(self.tags.get(start, 0), self.tags.get(size, 0))
            yield from struct.iter_unpack("<II", table)
