"""Translates the blocks of an ARM function that a profile names into one routine in C.

Wherever the routine comes to code that is not among them, it hands over to the interpreter.
"""

from collections.abc import Collection, Iterator
from functools import cache

import instructions
from instructions import CONDITIONS, Flow, Instruction
from library import ALWAYS, Library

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
    def __init__(self, library: Library, entry: int, blocks: Collection[int]) -> None:
        self.library, self.entry, self.blocks = library, entry, sorted({entry, *blocks})
        self.body = {a: i for start in self.blocks for a, i in block(library, start)}

    def is_translatable(self) -> bool:
        """Refuses libgcc's assembly, which does pass flags between its functions."""
        starts = [self.entry]
        for address, instruction in self.body.items():
            if instruction.flow == Flow.CALL:
                starts += [instruction.target] if instruction.target else []
                returns = _always_calls(instruction) and address + 4 in self.body
                starts += [address + 4] if returns else []
        return self.entry in self.body and not any(needs_flags(self.library, a) for a in starts)

    def _cases(self, address: int) -> list[int]:
        """Returns where a switch may go. Listing too much or too little costs only speed."""
        return [start for start in self.blocks if start > address and start in self.body]

    def _unsaved(self) -> dict[int, set[int]]:
        """Returns, for each instruction, the registers that may differ from the processor's."""
        unsaved: dict[int, set[int]] = {self.entry: set()}
        pending = [self.entry]
        while pending:
            address = pending.pop()
            instruction = self.body[address]
            after = unsaved[address] | instruction.written
            if _always_calls(instruction):
                after = set()
            following = [address + 4] if instruction.goes_on() else []
            if instruction.flow == Flow.BRANCH and instruction.target:
                following.append(instruction.target)
            elif instruction.flow == Flow.SWITCH:
                following += self._cases(address)
            for successor in following:
                if successor in self.body and not (
                    successor in unsaved and after <= unsaved[successor]
                ):
                    unsaved[successor] = unsaved.get(successor, set()) | after
                    pending.append(successor)
        return unsaved

    def _go_to(self, address: int) -> str:
        if address in self.body:
            return f"goto at{address:x};"
        flags = "SAVE_FLAGS " if needs_flags(self.library, address) else ""
        return f"{flags}t = base + {address}u; goto leave;"

    def _statement(self, address: int, unsaved: set[int]) -> str:
        instruction = self.body[address]
        code = instruction.code
        if instruction.flow == Flow.BRANCH and instruction.target:
            code = self._go_to(instruction.target)
        elif instruction.flow == Flow.CALL:
            code += f"{_save(unsaved - {instructions.LR})}CALL({address + 4}u)"
        elif instruction.flow == Flow.JUMP:
            code += "goto leave;"
        elif instruction.flow == Flow.SWITCH:
            cases = "".join(f"case {a}: goto at{a:x};" for a in self._cases(address))
            code += f"switch (t - base) {{{cases}}} SAVE_FLAGS goto leave;"
        if instruction.condition != ALWAYS:
            code = f"if ({CONDITIONS[instruction.condition]}) {{{code}}}"
        if _always_calls(instruction) and address + 4 not in self.body:
            code += f"t = base + {address + 4}u; goto leave;"  # with the callee's flags
        elif instruction.goes_on() and address + 4 not in self.body:
            code += self._go_to(address + 4)
        return f"at{address:x}: {code or ';'}"

    def to_c(self, name: str) -> str:
        unsaved = self._unsaved()
        written = set().union(*(self.body[address].written for address in unsaved))
        return "\n".join(
            [
                f"u32 {name}(arm_cpu *restrict cpu, u32 pc) {{",
                f"ENTER({self.entry}u) goto at{self.entry:x};",
                *(self._statement(address, unsaved[address]) for address in sorted(unsaved)),
                f"leave: {_save(written)} return t;",
                "unwound: return cpu->r[PC];",
                "}\n",
            ]
        )


def _save(registers: set[int]) -> str:
    return "".join(f"SAVE({number}) " for number in sorted(registers))
