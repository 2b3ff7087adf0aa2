"""Packs the standard library, as sources and bytecode, into a reproducible zip.

Usage: pack_stdlib.py LIB SYSCONFIGDATA WORK OUTPUT
"""

import importlib.util
import marshal
import pprint
import runpy
import sys
import zipfile
from pathlib import Path, PurePosixPath

MOUNT = PurePosixPath("/lib/python3.13")
DATE = (2025, 6, 11, 0, 0, 0)
# Applications, and the copy of pip that nothing could install.
LEFT_OUT = {"_bundled", "idlelib", "site-packages", "test", "turtledemo", "__pycache__"}
# Bytecode with this flag is used without a look at its source (PEP 552).
UNCHECKED_HASH = (1).to_bytes(4, "little")
# Variables that describe the building machine, not the interpreter.
MACHINE_VARIABLES = ("BUILD_GNU_TYPE", "HOSTRUNNER", "INSTALL", "LLVM_PROF", "MKDIR_P", "READELF")


def library_files(lib: Path) -> dict[str, bytes]:
    """Returns the contents of the files to ship, by their name in the zip."""
    files = {}
    for path in lib.rglob("*"):
        name = path.relative_to(lib)
        if path.is_file() and LEFT_OUT.isdisjoint(name.parts):
            files[name.as_posix()] = path.read_bytes()
    return files


def portable_sysconfig(path: Path, work: str) -> bytes:
    """Returns the sysconfig data without what depends on where it was built."""
    variables = {}
    for name, value in runpy.run_path(str(path))["build_time_vars"].items():
        if isinstance(value, str):
            words = value.replace(work, "/build").split()
            value = " ".join(w for w in words if "-ffile-prefix-map" not in w)
        if not name.startswith(MACHINE_VARIABLES) and name != "CONFIG_ARGS":
            variables[name] = value
    return f"build_time_vars = {pprint.pformat(variables)}\n".encode()


def bytecode(name: str, source: bytes) -> bytes:
    """Returns the .pyc file for a source."""
    code = compile(source, str(MOUNT / name), "exec", dont_inherit=True)
    header = importlib.util.MAGIC_NUMBER + UNCHECKED_HASH + importlib.util.source_hash(source)
    return header + marshal.dumps(code)


def main(lib: str, sysconfigdata: str, work: str, output: str) -> None:
    """Writes the zip."""
    files = library_files(Path(lib))
    files[Path(sysconfigdata).name] = portable_sysconfig(Path(sysconfigdata), work)
    for name in sorted(files):
        if name.endswith(".py"):
            files[importlib.util.cache_from_source(name)] = bytecode(name, files[name])
    with zipfile.ZipFile(output, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name, DATE)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED, compresslevel=9)


if __name__ == "__main__":
    main(*sys.argv[1:])
