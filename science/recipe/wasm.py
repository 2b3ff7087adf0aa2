"""Just enough of WebAssembly's binary format to edit a module that wasm-ld has written."""

import re
from collections.abc import Iterator
from typing import NamedTuple

TYPES, IMPORTS, FUNCTIONS, TABLES, EXPORTS, ELEMENTS = 1, 2, 3, 4, 7, 9
CODE, DATA, DATA_COUNT = 10, 11, 12
I32, I64, F32, F64 = 0x7F, 0x7E, 0x7D, 0x7C
END, BR_TABLE, CALL, CALL_INDIRECT, DROP, SELECT = 0x0B, 0x0E, 0x10, 0x11, 0x1A, 0x1B
LOCAL_GET, LOCAL_SET, I32_CONST, I64_CONST, I32_LT_U = 0x20, 0x21, 0x41, 0x42, 0x49

# Any number of instructions other than br_table and call_indirect.
_PLAIN = re.compile(
    rb"""(?: [\x00\x01\x05\x0b\x0f\x1a\x1b\x45-\xc4]                           # no operand
           | [\x02-\x04\x0c\x0d\x10\x20-\x24\x3f-\x42] [\x80-\xff]* [\x00-\x7f]  # one number
           | [\x28-\x3e] . [\x80-\xff]* [\x00-\x7f]                            # loads and stores
           | \x43 .{4} | \x44 .{8}                                             # constants
           | \xfc (?: [\x00-\x07] | \x0a .. | \x0b . )                         # casts, copy, fill
         )*+""",
    re.DOTALL | re.VERBOSE,
)


class Signature(NamedTuple):
    parameters: bytes
    results: bytes


def unsigned(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + unsigned(value >> 7)


def signed(value: int) -> bytes:
    """Encodes a constant, which must not be negative."""
    return bytes([value]) if value < 0x40 else bytes([value & 0x7F | 0x80]) + signed(value >> 7)


def sized(content: bytes) -> bytes:
    return unsigned(len(content)) + content


def vector(items: list[bytes]) -> bytes:
    return unsigned(len(items)) + b"".join(items)


class Reader:
    def __init__(self, data: bytes, at: int = 0) -> None:
        self.data, self.at = data, at

    def byte(self) -> int:
        self.at += 1
        return self.data[self.at - 1]

    def number(self) -> int:
        value = shift = 0
        while (byte := self.byte()) & 0x80:
            value |= (byte & 0x7F) << shift
            shift += 7
        return value | byte << shift

    def sized(self) -> bytes:
        size = self.number()
        self.at += size
        return self.data[self.at - size : self.at]

    def items(self) -> range:
        return range(self.number())

    def rest(self) -> bytes:
        return self.data[self.at :]


def indirect_calls(code: bytes) -> Iterator[tuple[int, int, int]]:
    """Yields the start, the end and the type of each call_indirect among instructions."""
    reader = Reader(code)
    while (plain := _PLAIN.match(code, reader.at)) and plain.end() < len(code):
        reader.at = plain.end()
        opcode = reader.byte()
        if opcode == BR_TABLE:
            for _ in range(reader.number() + 1):
                reader.number()
        elif opcode == CALL_INDIRECT:
            kind, _table = reader.number(), reader.number()
            yield plain.end(), reader.at, kind
        else:
            raise ValueError(f"unknown opcode {opcode:#x}")


class Module:
    """A module with one table, filled from index 1 by one segment."""

    def __init__(self, data: bytes) -> None:
        self._header, self._sections = data[:8], {}
        reader = Reader(data, len(self._header))
        while reader.at < len(data):
            kind = reader.byte()
            self._sections[kind] = reader.sized()
        self._sections.pop(0, None)

        self.types = []
        for _ in (reader := Reader(self._sections[TYPES])).items():
            reader.byte()
            self.types.append(Signature(reader.sized(), reader.sized()))
        self.function_types = []
        for _ in (reader := Reader(self._sections[IMPORTS])).items():
            reader.sized(), reader.sized(), reader.byte()
            self.function_types.append(reader.number())
        self.imported = len(self.function_types)
        reader = Reader(self._sections[FUNCTIONS])
        self.function_types += [reader.number() for _ in reader.items()]
        reader = Reader(self._sections[EXPORTS])
        self.exports = {reader.sized(): (reader.byte(), reader.number()) for _ in reader.items()}
        reader = Reader(self._sections[ELEMENTS])
        if [reader.number() for _ in range(5)] != [1, 0, I32_CONST, 1, END]:
            raise ValueError("the table is not filled as expected")
        self.table = [-1] + [reader.number() for _ in reader.items()]
        reader = Reader(self._sections[CODE])
        self.bodies = [reader.sized() for _ in reader.items()]

    def type_of(self, signature: Signature) -> int:
        if signature not in self.types:
            self.types.append(signature)
        return self.types.index(signature)

    def add_to_table(self, kind: int, code: bytes) -> int:
        """Adds a function with no locals, and returns its index in the table."""
        self.table.append(len(self.function_types))
        self.function_types.append(kind)
        self.bodies.append(vector([]) + code + bytes([END]))
        return len(self.table) - 1

    def add_data(self, address: int, content: bytes) -> None:
        reader = Reader(self._sections[DATA])
        count = unsigned(reader.number() + 1)
        segment = bytes([0, I32_CONST]) + signed(address) + bytes([END]) + sized(content)
        self._sections[DATA] = count + reader.rest() + segment
        if DATA_COUNT in self._sections:
            self._sections[DATA_COUNT] = count

    def encode(self) -> bytes:
        exports = self.exports.items()
        filled = vector([unsigned(function) for function in self.table[1:]])
        sections = self._sections | {
            TYPES: vector([b"\x60" + sized(t.parameters) + sized(t.results) for t in self.types]),
            FUNCTIONS: vector([unsigned(kind) for kind in self.function_types[self.imported :]]),
            TABLES: vector([b"\x70\x01" + unsigned(len(self.table)) * 2]),
            EXPORTS: vector([sized(name) + bytes([k]) + unsigned(i) for name, (k, i) in exports]),
            ELEMENTS: vector([bytes([0, I32_CONST, 1, END]) + filled]),
            CODE: vector([sized(body) for body in self.bodies]),
        }
        return self._header + b"".join(bytes([k]) + sized(part) for k, part in sections.items())
