"""Turns one ARM instruction into C, with what a translator must know of its effects.

The C works on the variables r0 to r14; on base, the library's address; on the flags N, Z, C and L;
and on the scratch variables a, b and t. L is N != V, which lets the compiler see a signed
comparison. guest/arm/translated.h declares them.
"""

from dataclasses import dataclass, field
from enum import Enum, auto

from library import ALWAYS, PC, Library, branch_target, literal_address, rotated

LR = 14
CONDITIONS = (
    *("Z", "!Z", "C", "!C", "N", "!N", "N != L", "N == L"),
    *("C & !Z", "!C | Z", "!L", "L", "!Z & !L", "Z | L"),
)
_FLAGS_TESTED = ("Z", "C", "N", "V", "CZ", "NV", "ZNV", "")

AND, EOR, SUB, RSB, ADD, ADC, SBC, RSC, TST, TEQ, CMP, CMN, ORR, MOV, BIC, MVN = range(16)
_LOGIC = {AND: "a & b", TST: "a & b", EOR: "a ^ b", TEQ: "a ^ b", ORR: "a | b", BIC: "a & ~b"}
_LOGIC |= {MOV: "b", MVN: "~b"}
_SHIFTS = ("LSL", "LSR", "ASR", "ROR")


class Flow(Enum):
    NEXT = auto()
    BRANCH = auto()  # to target
    CALL = auto()  # of the address in t
    JUMP = auto()  # to the address in t: a return or a tail call
    SWITCH = auto()  # to the address in t, which is nearby
    UNKNOWN = auto()  # left to the interpreter


@dataclass(slots=True)
class Instruction:
    condition: int
    code: str = ""
    flow: Flow = Flow.NEXT
    target: int | None = None
    written: set[int] = field(default_factory=set)
    flags_read: str = ""
    flags_set: str = ""

    def goes_on(self) -> bool:
        return self.flow in (Flow.NEXT, Flow.CALL) or self.condition != ALWAYS


def decode(library: Library, address: int) -> Instruction:
    return _Decoder(library, address).decode()


class _Decoder:
    def __init__(self, library: Library, address: int) -> None:
        self.library, self.address = library, address
        self.word = library.word(address)
        self.out = Instruction(self.word >> 28, flags_read=_FLAGS_TESTED[self.word >> 29])

    def bit(self, position: int) -> int:
        return self.word >> position & 1

    def register(self, position: int) -> int:
        return self.word >> position & 15

    def read(self, position: int) -> str:
        return self.value(self.register(position))

    def value(self, number: int) -> str:
        return f"(base + {self.address + 8}u)" if number == PC else f"r{number}"

    def emit(self, code: str) -> None:
        self.out.code += code + " "

    def assign(self, number: int, value: str) -> None:
        if number == PC:
            self.emit(f"t = {value};")
            self.out.flow = Flow.SWITCH if self.register(16) == PC else Flow.JUMP
        else:
            self.emit(f"r{number} = {value};")
            self.out.written.add(number)

    def decode(self) -> Instruction:
        word, group = self.word, self.word >> 25 & 7
        known = True
        if self.out.condition > ALWAYS:
            self.out.condition = ALWAYS
            known = word & 0x0D70F000 == 0x0550F000  # PLD
        elif group == 0 and word & 0x90 == 0x90:
            known = self.transfer_other() if word & 0x60 else self.multiply()
        elif group < 2 and word & 0x01900000 == 0x01000000:
            known = self.miscellaneous()
        elif group < 2:
            self.compute()
        elif group == 2 or (group == 3 and not self.bit(4)):
            self.transfer()
        elif group == 4:
            known = self.transfer_many()
        elif group == 5:
            known = self.branch()
        else:
            known = False
        return self.out if known else Instruction(ALWAYS, flow=Flow.UNKNOWN)

    def branch(self) -> bool:
        target, links = branch_target(self.address, self.word), self.bit(24)
        if not 0 <= target < self.library.code_end:
            return False
        slot = self.library.slot_of(target)
        if helper := self.library.helpers.get(target):
            self.emit(f"HELPER_{helper}")
            self.out.written |= {0, 1, 2, 3} if helper.endswith("ldivmod") else {0, 1}
            self.out.flags_set = "NZCV"  # to nothing that compiled code may use
            if not links:
                self.emit("t = r14;")
                self.out.flow = Flow.JUMP
        elif slot:
            self.emit(f"t = AT(u32, base + {slot}u);")
            self.out.flow = Flow.CALL if links else Flow.JUMP
        else:
            self.emit(f"t = base + {target}u;" if links else "")
            self.out.flow, self.out.target = Flow.CALL if links else Flow.BRANCH, target
        return True

    def shifted(self) -> tuple[str, str | None]:
        """Returns a shifted register, and the carry that comes out of it, if any."""
        value, kind, amount = self.read(0), _SHIFTS[self.word >> 5 & 3], self.word >> 7 & 31
        if self.bit(4):
            count = f"{self.read(8)} & 255"
            return f"{kind}({value}, {count})", f"{count} ? {kind}_CARRY({value}, {count}) : C"
        if amount == 0 and kind == "LSL":
            return value, None
        if amount == 0 and kind == "ROR":
            self.out.flags_read += "C"
            return f"({value} >> 1 | C << 31)", f"{value} & 1"
        return f"{kind}({value}, {amount or 32})", f"{kind}_CARRY({value}, {amount or 32})"

    def compute(self) -> None:
        opcode, sets_flags = self.word >> 21 & 15, self.bit(20)
        if self.bit(25):
            constant = rotated(self.word)
            second, carry = f"{constant}u", str(constant >> 31) if self.word & 0xF00 else None
        else:
            second, carry = self.shifted()
        first = self.read(16)
        if opcode in (RSB, RSC):
            first, second = second, first
        self.emit(f"b = {second};" if opcode in (MOV, MVN) else f"a = {first}, b = {second};")

        if opcode in _LOGIC:
            self.emit(f"t = {_LOGIC[opcode]};")
            if sets_flags:
                self.emit((f"C = {carry};" if carry else "") + "FLAGS_OF_LOGIC")
                # A shift by a register that holds zero leaves the carry alone.
                sets_carry = carry and (self.bit(25) or not self.bit(4))
                self.out.flags_set = "NZC" if sets_carry else "NZ"
        else:
            self.arithmetic(opcode, sets_flags)
        if not TST <= opcode <= CMN:
            self.assign(self.register(12), "t")

    def arithmetic(self, opcode: int, sets_flags: int) -> None:
        if opcode in (SUB, RSB, CMP):
            code, flags = "t = a - b;", "FLAGS_OF_DIFFERENCE"
        elif opcode in (ADD, CMN):
            code, flags = "t = a + b;", "FLAGS_OF_SUM(0)"
        else:
            code, flags = ("" if opcode == ADC else "b = ~b;") + "t = a + b + C;", "FLAGS_OF_SUM(C)"
            self.out.flags_read += "C"
        self.emit(code)
        if sets_flags:
            self.emit(flags)
            self.out.flags_set = "NZCV"

    def multiply(self) -> bool:
        if self.bit(24) or self.word >> 22 & 3 == 1 or (self.bit(23) and self.bit(20)):
            return False
        x, y, low, high = self.read(0), self.read(8), self.register(12), self.register(16)
        if self.bit(23):
            product = f"(int64_t)(int32_t){x} * (int32_t){y}" if self.bit(22) else f"(u64){x} * {y}"
            addend = f" + (r{low} | (u64)r{high} << 32)" if self.bit(21) else ""
            self.emit(f"wide = {product}{addend};")
            self.assign(low, "wide")
            self.assign(high, "wide >> 32")
            return True
        self.emit(f"t = {x} * {y}" + (f" + r{low};" if self.bit(21) else ";"))
        self.assign(high, "t")
        if self.bit(20):
            self.emit("FLAGS_OF_LOGIC")
            self.out.flags_set = "NZ"
        return True

    def miscellaneous(self) -> bool:
        if self.word & 0x0FFFFFD0 == 0x012FFF10:  # BX and BLX
            self.emit(f"t = {self.read(0)};")
            self.out.flow = Flow.CALL if self.bit(5) else Flow.JUMP
        elif self.word & 0x0FFF0FF0 == 0x016F0F10:
            self.assign(self.register(12), f"__builtin_clzg({self.read(0)}, 32)")
        elif self.word & 0x0F900090 == 0x01000080 and self.bit(21) == self.bit(22):
            x, y = (f"(int16_t)({self.read(r)} >> {16 * self.bit(b)})" for r, b in ((0, 5), (8, 6)))
            addend = "" if self.bit(21) else f" + {self.read(12)}"  # SMULxy or SMLAxy
            self.assign(self.register(16), f"{x} * {y}{addend}")
        else:
            return False
        return True

    def locate(self, offset: str) -> None:
        """Puts the address of a load or store in a, and the moved base in b."""
        self.emit(f"b = {self.read(16)} {'+' if self.bit(23) else '-'} {offset};")
        self.emit(f"a = {'b' if self.bit(24) else self.read(16)};")

    def move(self, kind: str, loads: int) -> None:
        if not loads:
            self.emit(f"AT({kind}, a) = {self.read(12)};")
        self.write_back()
        if loads:
            self.assign(self.register(12), f"AT({kind}, a)")

    def write_back(self) -> None:
        if not self.bit(24) or self.bit(21):
            self.assign(self.register(16), "b")

    def transfer(self) -> None:
        literal = literal_address(self.address, self.word)
        if literal is not None and literal % 4 == 0 and literal < self.library.code_end:
            self.assign(self.register(12), f"{self.library.word(literal)}u")
            return
        self.locate(self.shifted()[0] if self.bit(25) else f"{self.word & 0xFFF}u")
        self.move("u8" if self.bit(22) else "u32", self.bit(20))

    def transfer_other(self) -> bool:
        self.locate(f"{self.word >> 4 & 0xF0 | self.word & 15}u" if self.bit(22) else self.read(0))
        kind, first = self.word >> 5 & 3, self.register(12)
        if self.bit(20) or kind == 1:
            self.move(("u16", "int8_t", "int16_t")[kind - 1], self.bit(20))
        elif kind == 2:
            self.write_back()
            self.emit("wide = AT(u64, a);")
            self.assign(first, "wide")
            self.assign(first + 1, "wide >> 32")
        else:
            self.emit(f"AT(u64, a) = r{first} | (u64)r{first + 1} << 32;")
            self.write_back()
        return first < LR or kind == 1 or bool(self.bit(20))

    def transfer_many(self) -> bool:
        numbers = [number for number in range(16) if self.bit(number)]
        size = 4 * len(numbers) * (1 if self.bit(23) else -1)
        start = min(size, 0) + 4 * (self.bit(24) == self.bit(23))
        self.emit(f"a = {self.read(16)} + {start}, b = {self.read(16)} + {size};")
        for index, number in enumerate(numbers):
            if self.bit(20):
                self.assign(number, f"((u32 *)a)[{index}]")
            else:
                self.emit(f"((u32 *)a)[{index}] = {self.value(number)};")
        if self.bit(21):
            self.assign(self.register(16), "b")
        return not self.bit(22)
