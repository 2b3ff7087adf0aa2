"""Reads and writes profile.txt, which says what to translate.

After the version, a line "library BUILD_ID NAME" starts each library. Each other line is a
function: its offset in hexadecimal, then each block's distance in instructions from the one before.
"""

from itertools import accumulate, pairwise
from pathlib import Path

VERSION = "science profile 1"

# The offsets of blocks, by the offset of their function.
Functions = dict[int, list[int]]


def read(path: Path) -> dict[str, Functions]:
    """Returns the functions of each library, by its build id."""
    version, *lines = path.read_text().splitlines()
    if version != VERSION:
        raise ValueError(f"{path} does not start with {VERSION!r}")
    libraries: dict[str, Functions] = {}
    functions: Functions = {}
    for first, *rest in map(str.split, lines):
        if first == "library":
            functions = libraries[rest[0]] = {}
        else:
            entry = int(first, 16)
            functions[entry] = list(accumulate((4 * int(step) for step in rest), initial=entry))[1:]
    return libraries


def write(path: Path, libraries: dict[tuple[str, str], Functions]) -> None:
    """Takes the functions of each library by its build id and name."""
    lines = [VERSION]
    for (build_id, name), functions in libraries.items():
        lines.append(f"library {build_id} {name}")
        for entry, blocks in sorted(functions.items()):
            steps = (str((b - a) // 4) for a, b in pairwise([entry, *sorted(blocks)]))
            lines.append(" ".join([f"{entry:x}", *steps]))
    path.write_text("\n".join(lines) + "\n")
