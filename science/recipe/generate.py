"""generate.py PACK PROFILE PYTHON_HEADERS DEFINED OUTPUT: writes the C that depends on the pack.

DEFINED is a file that lists the symbols of CPython and the other libraries that we link. OUTPUT
gets linked.c, with those that the pack imports; builds.c, with each library's patches; and the
translated functions, in as many files as they need.
"""

import re
import sys
from pathlib import Path

import profile_file
from library import HELPERS, Library, find_helpers, read_pack
from translate import Function, Routine

INSTRUCTIONS_IN_A_FILE = 12_000
_LINKED = re.compile(r"_?Py|FT_|lzma_|inflate|deflate|gz|crc32$|zlibVersion$")
_VARIADIC = re.compile(r"PyAPI_FUNC\([^)]*\)\s*(?:_Py_NO_RETURN\s+)?(\w+)\s*\(([^;()]*)\.\.\.\s*\)")

# By offset: a routine's name, and the number of the entrance.
Patches = dict[int, tuple[str, int]]


def linked_c(libraries: list[Library], headers: Path, defined: set[str]) -> str:
    text = "".join(path.read_text() for path in sorted(headers.glob("**/*.h")))
    text = re.sub(r"/\*.*?\*/|//[^\n]*", "", text, flags=re.DOTALL)
    fixed = {name: parameters.count(",") for name, parameters in _VARIADIC.findall(text)}
    wanted = {s.name for library in libraries for s in library.image.symbols if not s.defined}
    if absent := sorted(name for name in wanted - defined if re.match("_?Py", name)):
        print("not in our CPython:", *absent, file=sys.stderr)
    names = sorted(name for name in wanted & defined if _LINKED.match(name))
    rows = "".join(f'    {{"{name}", &{name}, {fixed.get(name, 0)}}},\n' for name in names)
    return f'#include "linked.h"\n\nconst arm_export arm_linked[] = {{\n{rows}    {{0}},\n}};\n'


def patch_list(name: str, patches: Patches) -> str:
    rows = "".join(f"{{{at}, {routine}, {n}}}, " for at, (routine, n) in sorted(patches.items()))
    return f"static const arm_patch {name}[] = {{{rows}{{0}}}};\n"


def write(path: Path, text: str) -> None:
    """Leaves a file alone if it would not change, so that it is not compiled again."""
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def translate(library: Library, functions: profile_file.Functions, files: list[str]) -> Patches:
    """Adds a library's translations to files, and returns their patches."""
    patches: Patches = {}
    room = 0
    for entry, blocks in functions.items():
        function = Function(library, entry, blocks)
        if entry in library.helpers or not function.is_translatable():
            continue
        if room <= 0:
            files.append('#include "translated.h"\n\n')
            room = INSTRUCTIONS_IN_A_FILE
        room -= len(function.body)
        name, routine = f"arm_{library.build_id[:8]}_{entry:x}", Routine(function)
        files[-1] += routine.to_c(name)
        for number, offset in enumerate(routine.entrances):
            if number == 0 or not (offset in patches or offset in library.helpers):
                patches[offset] = name, number
    return patches


def main(pack: Path, profile: Path, headers: Path, defined: Path, output: Path) -> None:
    libraries = read_pack(pack)
    find_helpers(libraries)
    write(output / "linked.c", linked_c(libraries, headers, set(defined.read_text().split())))

    chosen = profile_file.read(profile)
    if stale := chosen.keys() - {library.build_id for library in libraries}:
        sys.exit(f"{profile} is for {len(stale)} libraries that the pack lacks: train it again")
    builds = '#include "helpers.h"\n#include "libraries.h"\n\n'
    builds += "".join(f"HELPER_ROUTINE({name})\n" for name in HELPERS)
    rows, written = "", set()
    for index, library in enumerate(libraries):
        files: list[str] = []
        routines = translate(library, chosen.get(library.build_id, {}), files)
        for number, text in enumerate(files):
            path = output / f"translated-{library.name}-{library.build_id[:8]}-{number}.c"
            write(path, text)
            written.add(path)
        builds += "".join(f"arm_routine {name};\n" for name, n in routines.values() if n == 0)
        helpers = {offset: (f"helper_{name}", 0) for offset, name in library.helpers.items()}
        builds += patch_list(f"helpers{index}", helpers) + patch_list(f"routines{index}", routines)
        rows += f'    {{"{library.build_id}", helpers{index}, routines{index}}},\n'
    write(
        output / "builds.c", f"{builds}const arm_build arm_builds[] = {{\n{rows}    {{0}},\n}};\n"
    )
    for path in set(output.glob("translated-*.c")) - written:
        path.unlink()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
