"""choose.py PACK PROFILE COUNTS...: decides what to translate, from the counts of training runs."""

import json
import sys
from bisect import bisect
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import profile_file
from instructions import Flow
from library import ALWAYS, Library, find_helpers, read_pack
from translate import block

# An instruction costs about 19 bytes of the module, and the time to compile them.
BUDGET = 400_000
# A function that has no more instructions than this is taken whole, tried or not.
SMALL = 250
# A function is not worth it if its instructions ran fewer times than this on average.
LEAST_HEAT = 3
# A function with a loop of this many rounds will be far hotter on real data than in training.
LONG_LOOP, LOOP_BONUS = 20, 10

BY_CALL, BY_SWITCH, COUNT_SHIFT = 1 << 1, 1 << 2, 3

# By offset: a count and ways of arrival, as in guest/arm/libraries.h.
Arrivals = dict[int, int]


class Candidate(NamedTuple):
    heat: float
    size: int
    library: Library
    entry: int
    blocks: list[int]


class Survey:
    """The functions of one library."""

    def __init__(self, library: Library, arrivals: Arrivals) -> None:
        self.library, self.arrivals = library, arrivals
        self.entries = sorted(a for a, how in arrivals.items() if how & BY_CALL)
        self.cases = sorted(a for a, how in arrivals.items() if how & BY_SWITCH)

    def _explore(self, entry: int, whole: bool) -> dict[int, list[int]]:
        """Returns the addresses in each block that a function reaches."""
        blocks: dict[int, list[int]] = {}
        pending, size = [entry], 0
        while pending and not (whole and size > 2 * SMALL):
            start = pending.pop()
            how = self.arrivals.get(start, 0)
            if start in blocks or (start != entry and how & BY_CALL) or not (how or whole):
                continue
            body = dict(block(self.library, start))
            blocks[start] = list(body)
            size += len(body)
            for address, instruction in body.items():
                if instruction.flow == Flow.BRANCH and instruction.target:
                    pending.append(instruction.target)
                    pending += [address + 4] if instruction.condition != ALWAYS else []
                elif instruction.flow == Flow.SWITCH:
                    pending += self._cases_after(address)
        return blocks

    def _cases_after(self, address: int) -> list[int]:
        end = [*self.entries, self.library.code_end][bisect(self.entries, address)]
        return self.cases[bisect(self.cases, address) : bisect(self.cases, end)]

    def candidate(self, entry: int) -> Candidate:
        blocks = self._explore(entry, whole=False)
        work = sum((self.arrivals[a] >> COUNT_SHIFT) * len(body) for a, body in blocks.items())
        if max(self.arrivals[a] for a in blocks) >= LONG_LOOP * self.arrivals[entry]:
            work *= LOOP_BONUS
        whole = self._explore(entry, whole=True) if _size(blocks) < SMALL else blocks
        if _size(whole) <= SMALL:
            blocks |= whole
        size = _size(blocks)
        return Candidate(work / max(size, 1), size, self.library, entry, list(blocks))


def _size(blocks: dict[int, list[int]]) -> int:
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
    candidates = []
    for library in libraries:
        survey = Survey(library, arrivals[library.build_id])
        candidates += [
            survey.candidate(entry)
            for entry in survey.entries
            if entry not in library.helpers and library.slot_of(entry) is None
        ]
    chosen: dict[Library, profile_file.Functions] = {library: {} for library in libraries}
    total = 0
    for candidate in sorted(candidates, key=lambda candidate: -candidate.heat):
        if candidate.heat < LEAST_HEAT or total + candidate.size > BUDGET:
            break
        chosen[candidate.library][candidate.entry] = candidate.blocks
        total += candidate.size
    profile_file.write(profile, {(lib.build_id, lib.name): f for lib, f in chosen.items() if f})
    print(f"{sum(map(len, chosen.values()))} of {len(candidates)} functions, {total} instructions")
    print(f"the hottest function left out ran {candidate.heat:.1f} times")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
