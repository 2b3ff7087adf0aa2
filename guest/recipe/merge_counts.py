"""Merges what c/profile.c saved of some runs into a profile in LLVM's text format.

Usage: merge_counts.py OUTPUT.xz RUN_FOLDER...

Each folder has profile-names, profile-counts and profile-weight.
"""

import hashlib
import lzma
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TARGETS_KEPT = 8  # of one indirect call; clang calls at most three directly
UNKNOWN_TARGET = "** External Symbol **"  # as llvm-profdata spells it


@dataclass
class Function:
    """The counts of one function's branches, and of the targets of each of its indirect calls."""

    hash: int
    counts: list[int]
    calls: list[Counter[str]]


def read_names(section: bytes) -> dict[int, str]:
    """Returns the names in clang's section, by the number that stands for each."""
    names, at = [], 0
    while at < len(section):
        size = shift = 0
        while section[at] & 0x80:
            size, shift, at = size | (section[at] & 0x7F) << shift, shift + 7, at + 1
        size, at = size | section[at] << shift, at + 2  # past the compressed size too, which is 0
        names += section[at : at + size].split(b"\1")
        at += size
    return {
        int.from_bytes(hashlib.md5(name).digest()[:8], "little"): name.decode() for name in names
    }


def read_run(folder: Path) -> dict[str, Function]:
    """Returns the functions of one run by name."""
    names = read_names((folder / "profile-names").read_bytes())
    functions: dict[str, Function] = {}
    at_address: dict[int, str] = {}
    for line in (folder / "profile-counts").read_text().splitlines():
        kind, *fields = line.split()
        number, *values = map(int, fields)
        name = names[number]
        if kind == "function":
            shape, address, sites, *counts = values
            if name in functions:
                sys.exit(f"two functions are named {name}: rename one of their files")
            functions[name] = Function(shape, counts, [Counter() for _ in range(sites)])
            at_address[address] = name
        else:
            site, address, count = values
            functions[name].calls[site][at_address.get(address, UNKNOWN_TARGET)] += count
    return functions


def merge(folders: list[Path]) -> dict[str, Function]:
    """Adds up the runs. Each is scaled by a whole number, which keeps its counts consistent."""
    runs = [(read_run(folder), int((folder / "profile-weight").read_text())) for folder in folders]
    sizes = [sum(sum(f.counts) for f in run.values()) / weight for run, weight in runs]
    merged: dict[str, Function] = {}
    for (run, _), size in zip(runs, sizes, strict=True):
        factor = round(max(sizes) / size)
        for name, f in run.items():
            total = merged.setdefault(
                name, Function(f.hash, [0] * len(f.counts), [Counter() for _ in f.calls])
            )
            total.counts = [a + b * factor for a, b in zip(total.counts, f.counts, strict=True)]
            for targets, seen in zip(total.calls, f.calls, strict=True):
                targets.update({target: count * factor for target, count in seen.items()})
    return merged


def lines(functions: dict[str, Function]) -> Iterator[object]:
    """Yields the profile's lines."""
    yield ":ir"
    for name, f in sorted(functions.items()):
        yield from (name, f.hash, len(f.counts), *f.counts)
        if f.calls:
            yield from (
                1,
                0,
                len(f.calls),
            )  # one kind of value, the targets of calls, at so many sites
        for targets in f.calls:
            kept = Counter(dict(targets.most_common(TARGETS_KEPT)))
            kept[UNKNOWN_TARGET] += targets.total() - kept.total()
            yield len(+kept)
            yield from (f"{target}:{count}" for target, count in (+kept).most_common())
        yield ""


if __name__ == "__main__":
    with lzma.open(sys.argv[1], "wt") as output:
        print(*lines(merge([Path(folder) for folder in sys.argv[2:]])), sep="\n", file=output)
