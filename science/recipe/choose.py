"""choose.py PACK PROFILE COUNTS...: decides what to translate, from the counts of training runs."""

import json
import sys
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import profile_file
from instructions import Flow
from library import ALWAYS, Library, find_helpers, read_pack
from loops import cycles
from profile_file import Seen
from translate import block, decode, needs_flags

# An instruction costs about 17 bytes of the module, and the time to compile them.
BUDGET = 500_000
# A function that has no more instructions than this is taken whole, tried or not.
SMALL = 250
# Code is not worth it if its instructions ran fewer times than this on average.
LEAST_HEAT = 3
# A loop, and what it calls, will be far hotter on real data than in training.
LOOP_BONUS = 50

BY_CALL, BY_SWITCH, COUNT_SHIFT = 1 << 1, 1 << 2, 3

# By offset: a count and ways of arrival, as in guest/arm/libraries.h.
Arrivals = dict[int, int]


# The addresses in each block, by the first.
Code = dict[int, list[int]]


class Candidate(NamedTuple):
    """A function, or one of its loops for when the rest is not worth translating."""

    heat: float
    size: int
    library: Library
    function: int
    entry: int
    blocks: profile_file.Blocks
    is_loop: bool = False


class Survey:
    """The functions of one library."""

    def __init__(self, library: Library, arrivals: Arrivals) -> None:
        self.library, self.arrivals = library, arrivals
        self.entries = sorted(a for a, how in arrivals.items() if how & BY_CALL)
        self.cases = sorted(a for a, how in arrivals.items() if how & BY_SWITCH)

    def _explore(self, entry: int, whole: bool) -> Code:
        """Returns the addresses in each block that a function reaches."""
        blocks: Code = {}
        pending, size = [entry], 0
        while pending and not (whole and size > 2 * SMALL):
            start = pending.pop()
            how = self.arrivals.get(start, 0)
            if start in blocks or (start != entry and how & BY_CALL) or not (how or whole):
                continue
            blocks[start] = [address for address, _ in block(self.library, start)]
            size += len(blocks[start])
            pending += self._successors(blocks[start])
        return blocks

    def _successors(self, body: list[int]) -> list[int]:
        found = []
        for address in body:
            instruction = decode(self.library, address)
            if instruction.flow == Flow.BRANCH and instruction.target:
                found.append(instruction.target)
                found += [address + 4] if instruction.condition != ALWAYS else []
            elif instruction.flow == Flow.SWITCH:
                found += self._cases_after(address)
        return found

    def _cases_after(self, address: int) -> list[int]:
        end = [*self.entries, self.library.code_end][bisect(self.entries, address)]
        return self.cases[bisect(self.cases, address) : bisect(self.cases, end)]

    def _loops(self, function: int, blocks: Code) -> Iterator[Candidate]:
        graph = {start: self._successors(body) for start, body in blocks.items()}
        for loop in cycles(graph, set(graph)):
            entered = {target for start in graph.keys() - loop for target in graph[start]}
            heads = [start for start in sorted(loop) if not needs_flags(self.library, start)]
            if heads:
                head = max(heads, key=lambda start: (start in entered, self.arrivals[start]))
                code = {start: blocks[start] for start in loop}
                yield self._candidate(function, head, code, LOOP_BONUS)._replace(is_loop=True)

    def _candidate(self, function: int, entry: int, code: Code, bonus: int) -> Candidate:
        work = sum((self.arrivals.get(a, 0) >> COUNT_SHIFT) * len(body) for a, body in code.items())
        size, seen = _size(code), {start: self._seen(start) for start in code}
        return Candidate(bonus * work / max(size, 1), size, self.library, function, entry, seen)

    def candidates(self) -> Iterator[Candidate]:
        tried = {
            entry: self._explore(entry, whole=False)
            for entry in self.entries
            if entry not in self.library.helpers and self.library.slot_of(entry) is None
        }
        loops = [loop for entry, code in tried.items() for loop in self._loops(entry, code)]
        looping = {loop.function for loop in loops}
        called = {
            instruction.target
            for loop in loops
            for start in loop.blocks
            for _, instruction in block(self.library, start)
            if instruction.flow == Flow.CALL
        }
        for entry, code in tried.items():
            whole = self._explore(entry, whole=True) if _size(code) < SMALL else code
            small = _size(whole) <= SMALL
            bonus = LOOP_BONUS if small and (entry in looping or entry in called) else 1
            yield self._candidate(entry, entry, code | whole if small else code, bonus)
        yield from loops

    def _seen(self, start: int) -> Seen:
        how = self.arrivals.get(start, 0)
        return Seen.AS_CASE if how & BY_SWITCH else Seen.RUNNING if how else Seen.NEVER


def _size(blocks: Code) -> int:
    return len(set().union(*blocks.values()))


def read_counts(paths: list[Path]) -> dict[str, Arrivals]:
    libraries: dict[str, Arrivals] = defaultdict(dict)
    for path in paths:
        for build_id, counts in json.loads(path.read_text()).items():
            arrivals = libraries[build_id]
            for offset, value in counts:
                before = arrivals.get(offset, 0)
                arrivals[offset] = before + (value >> COUNT_SHIFT << COUNT_SHIFT) | value & 7
    return libraries


def main(pack: Path, profile: Path, *counts: Path) -> None:
    libraries, arrivals = read_pack(pack), read_counts(list(counts))
    find_helpers(libraries)
    candidates = [
        candidate
        for library in libraries
        for candidate in Survey(library, arrivals[library.build_id]).candidates()
    ]
    # By library and function: the function itself, or else some of its loops.
    chosen: dict[Library, dict[int, list[Candidate]]] = {library: {} for library in libraries}
    total, whole = 0, set()
    for candidate in sorted(candidates, key=lambda candidate: -candidate.heat):
        if candidate.heat < LEAST_HEAT or total + candidate.size > BUDGET:
            break
        if (candidate.library, candidate.function) in whole:
            continue
        parts = chosen[candidate.library].setdefault(candidate.function, [])
        if not candidate.is_loop:
            whole.add((candidate.library, candidate.function))
            total -= sum(part.size for part in parts)
            parts.clear()
        parts.append(candidate)
        total += candidate.size
    profile_file.write(
        profile,
        {
            (library.build_id, library.name): {
                part.entry: part.blocks for parts in functions.values() for part in parts
            }
            for library, functions in chosen.items()
            if functions
        },
    )
    in_part = sum(map(len, chosen.values())) - len(whole)
    print(f"{len(whole)} functions and the loops of {in_part} more, {total} instructions")
    print(f"the hottest code left out has a heat of {candidate.heat:.1f}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
