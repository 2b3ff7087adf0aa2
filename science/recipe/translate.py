"""Translates the blocks of an ARM function that a profile names into one routine in C.

Wherever the routine comes to code that is not among them, it hands over to the interpreter,
which hands back at the head of the next loop.
"""

from collections.abc import Iterator
from functools import cache

import instructions
from instructions import CONDITIONS, Flow, Instruction
from library import ALWAYS, Library
from loops import START, Loops
from profile_file import Blocks, Seen

# As many as a patch can tell apart: see guest/arm/cpu.h.
MOST_ENTRANCES = 128

decode = cache(instructions.decode)


@cache
def needs_flags(library: Library, start: int) -> bool:
    """Reports whether the code at an address may use flags that it has not set.

    Compiled code passes no flags through a call or a return, so the search ends at those.
    """
    pending, seen = [(start, frozenset("NZCV"))], set()
    while pending:
        address, unset = state = pending.pop()
        if not unset or state in seen or not 0 <= address < library.code_end:
            continue
        seen.add(state)
        instruction = decode(library, address)
        if unset.intersection(instruction.flags_read) or instruction.flow == Flow.UNKNOWN:
            return True
        if instruction.condition == ALWAYS:
            unset = unset.difference(instruction.flags_set)
        if instruction.flow == Flow.BRANCH and instruction.target:
            pending.append((instruction.target, unset))
        if instruction.condition != ALWAYS or instruction.flow == Flow.NEXT:
            pending.append((address + 4, unset))
    return False


def block(library: Library, start: int) -> Iterator[tuple[int, Instruction]]:
    """Yields the instructions from an address up to a branch, or to where the flow ends."""
    for address in range(start, library.code_end, 4):
        instruction = decode(library, address)
        if instruction.flow == Flow.UNKNOWN:
            return
        yield address, instruction
        if instruction.flow == Flow.BRANCH or not instruction.goes_on():
            return
        # What follows a call that never returns is often constants, which look like this too.
        if _always_calls(instruction) and needs_flags(library, address + 4):
            return


def _always_calls(instruction: Instruction) -> bool:
    return instruction.flow == Flow.CALL and instruction.condition == ALWAYS


class Function:
    def __init__(self, library: Library, entry: int, blocks: Blocks) -> None:
        self.library, self.entry, self.blocks = library, entry, blocks
        self.body = {a: i for start in sorted({entry, *blocks}) for a, i in block(library, start)}

    def is_translatable(self) -> bool:
        """Refuses libgcc's assembly, which does pass flags between its functions."""
        starts = [self.entry]
        for address, instruction in self.body.items():
            if instruction.flow == Flow.CALL:
                starts += [instruction.target] if instruction.target else []
                returns = _always_calls(instruction) and address + 4 in self.body
                starts += [address + 4] if returns else []
        return self.entry in self.body and not any(needs_flags(self.library, a) for a in starts)

    def targets(self, address: int) -> list[int]:
        """Returns where an instruction may jump. To miss a case costs only speed."""
        instruction = self.body[address]
        if instruction.flow == Flow.SWITCH:
            cases = (start for start, seen in self.blocks.items() if seen == Seen.AS_CASE)
            return [start for start in cases if start > address and start in self.body]
        target = instruction.target
        return [target] if instruction.flow == Flow.BRANCH and target else []

    def successors(self, address: int) -> list[int]:
        return [address + 4] * self.body[address].goes_on() + self.targets(address)

    def unsaved(self) -> dict[int, set[int]]:
        """Returns, for each instruction, the registers that may differ from the processor's."""
        unsaved: dict[int, set[int]] = {self.entry: set()}
        pending = [self.entry]
        while pending:
            address = pending.pop()
            instruction = self.body[address]
            after = unsaved[address] | instruction.written
            if _always_calls(instruction):
                after = set()
            for successor in self.successors(address):
                if successor in self.body and not (
                    successor in unsaved and after <= unsaved[successor]
                ):
                    unsaved[successor] = unsaved.get(successor, set()) | after
                    pending.append(successor)
        return unsaved


class Routine:
    """The C for a function, and the addresses at which it can be entered."""

    def __init__(self, function: Function) -> None:
        self.function, self.library = function, function.library
        self.unsaved = function.unsaved()
        self.body = {address: function.body[address] for address in sorted(self.unsaved)}
        # A run starts where a jump may arrive, and has no other way in.
        starts = {function.entry, *(t for a in self.body for t in function.targets(a))}
        self.runs: dict[int, int] = {}
        graph: dict[int, list[int]] = {START: [function.entry]}
        for address in self.body:
            run = self.runs[address] = address if address in starts else self.runs[address - 4]
            following = (a for a in function.successors(address) if a in starts and a in self.body)
            graph.setdefault(run, []).extend(following)
        self.loops = Loops(graph)
        self.entrances = [function.entry, *self._resumptions()][:MOST_ENTRANCES]
        if len(self.entrances) > 1:
            self.loops = Loops(graph | {START: self.entrances}, self.loops.heads)

    def _resumptions(self) -> list[int]:
        """Returns the heads of loops at which the interpreter hands back.

        These get patched, so they must have been seen to run: constants can look like code.
        """
        function = self.function
        hands_over = any(
            instruction.flow == Flow.SWITCH
            or any(successor not in self.body for successor in function.successors(address))
            for address, instruction in self.body.items()
            if not _always_calls(instruction)
        )
        return [
            head
            for head in self.loops.heads
            if hands_over
            and head != function.entry
            and function.blocks.get(head, Seen.NEVER) != Seen.NEVER
            and not needs_flags(self.library, head)
        ]

    def _go_to(self, origin: int, target: int) -> str:
        if target not in self.body:
            flags = "SAVE_FLAGS " if needs_flags(self.library, target) else ""
            return f"{flags}t = base + {target}u; goto leave;"
        if gate := self.loops.detours.get((origin, target)):
            return f"aim = {target}; goto gate{-gate};"
        return f"goto at{target:x};"

    def _statement(self, address: int) -> str:
        instruction, run = self.body[address], self.runs[address]
        code, following = instruction.code, address + 4
        if instruction.flow == Flow.BRANCH and instruction.target:
            code = self._go_to(run, instruction.target)
        elif instruction.flow == Flow.CALL:
            code += f"{_save(self.unsaved[address] - {instructions.LR})}CALL({following}u)"
        elif instruction.flow == Flow.JUMP:
            code += "goto leave;"
        elif instruction.flow == Flow.SWITCH:
            cases = self._cases(run, self.function.targets(address))
            code += f"switch (t - base) {{{cases}}} SAVE_FLAGS goto leave;"
        if instruction.condition != ALWAYS:
            code = f"if ({CONDITIONS[instruction.condition]}) {{{code}}}"
        if _always_calls(instruction) and following not in self.body:
            code += f"t = base + {following}u; goto leave;"  # with the callee's flags
        elif instruction.goes_on() and self.runs.get(following, following) == following:
            code += self._go_to(run, following)
        return f"at{address:x}: {code or ';'}"

    def _cases(self, origin: int, targets: list[int]) -> str:
        return "".join(f"case {target}: {self._go_to(origin, target)}" for target in targets)

    def _gate(self, gate: int) -> str:
        head, other, *rest = self.loops.gates[gate]
        others = f"switch (aim) {{{self._cases(gate, rest)} default: {self._go_to(gate, other)}}}"
        return f"gate{-gate}: GATE if (aim == {head}) goto at{head:x}; {others}"

    def _beginning(self) -> str:
        ways = [f"base = pc - {a}u; {self._go_to(START, a)}" for a in self.entrances]
        cases = "".join(f"case {number}: {way}" for number, way in enumerate(ways) if number)
        return f"ENTER {f'switch (ENTRANCE) {{{cases}}} ' if cases else ''}{ways[0]}"

    def to_c(self, name: str) -> str:
        written = set().union(*(instruction.written for instruction in self.body.values()))
        return "\n".join(
            [
                f"u32 {name}(arm_cpu *restrict cpu, u32 pc) {{",
                self._beginning(),
                *map(self._statement, self.body),
                *map(self._gate, self.loops.gates),
                f"leave: {_save(written)} return t;",
                "unwound: return cpu->r[PC];",
                "}\n",
            ]
        )


def _save(registers: set[int]) -> str:
    return "".join(f"SAVE({number}) " for number in sorted(registers))
