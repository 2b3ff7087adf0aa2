"""Reads and writes profile.txt, which says what to translate.

After the version, a line "library BUILD_ID NAME" starts each library. Each other line is a
function or loop: its offset in hexadecimal, then each block's distance in instructions from the
one before. A mark after a distance tells how the block was seen in training.
"""

from enum import StrEnum
from itertools import pairwise
from pathlib import Path

VERSION = "science profile 2"


class Seen(StrEnum):
    RUNNING = ""
    AS_CASE = "c"  # of a switch
    NEVER = "n"


# Both are by offset.
Blocks = dict[int, Seen]
Functions = dict[int, Blocks]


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
            start = int(first, 16)
            blocks = functions[start] = {}
            for step in rest:
                distance = step.rstrip("".join(Seen))
                start += 4 * int(distance)
                blocks[start] = Seen(step.removeprefix(distance))
    return libraries


def write(path: Path, libraries: dict[tuple[str, str], Functions]) -> None:
    """Takes the functions of each library by its build id and name."""
    lines = [VERSION]
    for (build_id, name), functions in libraries.items():
        lines.append(f"library {build_id} {name}")
        for entry, blocks in sorted(functions.items()):
            steps = (f"{(b - a) // 4}{blocks[b]}" for a, b in pairwise([entry, *sorted(blocks)]))
            lines.append(" ".join([f"{entry:x}", *steps]))
    path.write_text("\n".join(lines) + "\n")
