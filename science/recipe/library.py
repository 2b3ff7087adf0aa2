"""The pack's libraries as the recipe sees them: their code, their imports and libgcc's helpers."""

import re
from functools import cached_property
from pathlib import Path

import elf

HELPERS = re.findall(
    r"^#define HELPER_([a-z0-9]+) ",
    (Path(__file__).parent / "../guest/arm/helpers.h").read_text(),
    re.MULTILINE,
)
ALWAYS, PC = 14, 15
_EXECUTABLE = 1
# How the stubs begin through which a library calls its imports.
_STUB = re.compile(rb".\xc6\x8f\xe2.\xca\x8c\xe2", re.DOTALL)


def rotated(word: int) -> int:
    """Returns the constant of a data-processing instruction."""
    value, amount = word & 255, word >> 7 & 30
    return (value >> amount | value << 32 - amount) & 0xFFFFFFFF


def branch_target(address: int, word: int) -> int:
    return address + 8 + 4 * ((word & 0xFFFFFF ^ 0x800000) - 0x800000)


def literal_address(address: int, word: int) -> int | None:
    """Returns what a load of a word at a fixed distance from PC reads."""
    if word & 0x0F7F0000 != 0x051F0000:
        return None
    return address + 8 + (word & 0xFFF) * (1 if word >> 23 & 1 else -1)


class Library:
    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            layout = elf.Layout(file)
            self.image = elf.Image(layout, memoryview(bytearray(layout.size)))
        self.name = path.name.partition(".")[0]
        self.build_id = self.image.build_id()
        self.code_end = max(s.address + s.size for s in layout.segments if s.flags & _EXECUTABLE)
        # By their addresses: the names of the helpers that it holds, or has stubs for.
        self.helpers: dict[int, str] = {}

    def word(self, address: int) -> int:
        return self.image.words[address >> 2]

    @cached_property
    def definitions(self) -> dict[str, int]:
        return {s.name: s.value for s in self.image.symbols if s.defined}

    @cached_property
    def imports(self) -> dict[int, str]:
        """The names of the functions that it calls through its table, by their slots."""
        return {
            address: self.image.symbols[info >> 8].name
            for address, info in self.image.relocations()
            if info & 255 == elf.JUMP_SLOT
        }

    def slot_of(self, address: int) -> int | None:
        """Returns the slot that the code at an address jumps through, if it is such a stub."""
        first, second, third = (self.word(address + offset) for offset in (0, 4, 8))
        if (first >> 12, second >> 12, third >> 12) != (0xE28FC, 0xE28CC, 0xE5BCF):
            return None
        return address + 8 + rotated(first) + rotated(second) + (third & 0xFFF)

    def find_helpers(self, libgcc: "Library") -> None:
        code = self.image.memory[: self.code_end].tobytes()
        for name in HELPERS:
            model = libgcc.definitions[f"__aeabi_{name}"]
            start, at = libgcc.image.memory[model : model + 4].tobytes(), -1
            while (at := code.find(start, at + 1)) >= 0:
                if at % 4 == 0 and _same_code(self, at, libgcc, model):
                    self.helpers[at] = name
        for stub in _STUB.finditer(code):
            slot = self.slot_of(stub.start()) if stub.start() % 4 == 0 else None
            if (name := self.imports.get(slot or 0, "").removeprefix("__aeabi_")) in HELPERS:
                self.helpers[stub.start()] = name


def _same_code(library: Library, start: int, libgcc: Library, model: int) -> bool:
    """Compares everything that two functions can reach: their beginnings are often alike."""
    pending, seen = [(start, model)], set()
    while pending:
        pair = here, there = pending.pop()
        if pair in seen:
            continue
        seen.add(pair)
        if not 0 <= here < library.code_end - 8:
            return False
        name = libgcc.imports.get(libgcc.slot_of(there) or 0)
        if (own := library.imports.get(library.slot_of(here) or 0)) is not None:
            if own != name and libgcc.definitions.get(own) != there:
                return False
            continue
        if name is not None:
            if name not in libgcc.definitions:
                return False
            pending.append((here, libgcc.definitions[name]))
            continue
        word, wanted = library.word(here), libgcc.word(there)
        if word >> 25 & 7 == 5 and word >> 24 == wanted >> 24:
            pending.append((branch_target(here, word), branch_target(there, wanted)))
        elif word != wanted:
            return False
        literal = literal_address(here, word)
        if literal and library.word(literal) != libgcc.word(literal - here + there):
            return False
        if not _ends_flow(word):
            pending.append((here + 4, there + 4))
    return True


def _ends_flow(word: int) -> bool:
    """Recognizes B, BX and the two forms of POP that load PC."""
    return (
        word >> 24 == 0xEA
        or word >> 4 == 0xE12FFF1
        or word & 0xFFFF8000 == 0xE8BD8000
        or word >> 12 == 0xE49DF
    )


def read_pack(root: Path) -> list[Library]:
    """Returns the libraries under a folder, in a fixed order."""
    paths = sorted(p for p in root.glob("usr/lib/**/*.so*") if not p.is_symlink())
    return [Library(path) for path in paths]


def find_helpers(libraries: list[Library]) -> None:
    libgcc = next(library for library in libraries if library.name == "libgcc_s")
    for library in libraries:
        library.find_helpers(libgcc)
