"""Packs a folder of time zones into a reproducible zip, each link as a copy.

Usage: pack_zoneinfo.py FOLDER OUTPUT
"""

import sys
import zipfile
from pathlib import Path

DATE = (2025, 6, 11, 0, 0, 0)
# The machine's own zone, a default for old C libraries, and the zones that count leap seconds.
LEFT_OUT = {"localtime", "posixrules", "right"}


def main(folder: str, output: str) -> None:
    """Writes the zip."""
    with zipfile.ZipFile(output, "w") as archive:
        for path in sorted(Path(folder).rglob("*")):
            name = path.relative_to(folder)
            if name.parts[0] not in LEFT_OUT and path.is_file():
                entry = zipfile.ZipInfo(name.as_posix(), DATE)
                entry.external_attr = 0o100644 << 16
                archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED, compresslevel=9)


if __name__ == "__main__":
    main(*sys.argv[1:])
