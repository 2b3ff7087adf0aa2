"""Summarises a project: lines by file type, and the longest files.

ijfw-wasm run --project DIR examples/summary.py
"""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

SKIPPED = {"node_modules", "testdata", "vendor", "__pycache__"}


def text_files(root: Path) -> Iterator[tuple[Path, int]]:
    """Yields each text file under root, with its number of lines."""
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(f for f in folders if f not in SKIPPED and not f.startswith("."))
        for name in sorted(names):
            path = Path(folder, name)
            if not path.is_file():
                continue
            with path.open("rb") as file:
                if b"\0" not in file.read(4096):
                    file.seek(0)
                    yield path.relative_to(root), sum(1 for _ in file)


def main() -> None:
    sizes = Counter(dict(text_files(Path(os.environ["IJFW_PROJECT_ROOT"]))))
    files: Counter[str] = Counter()
    lines: Counter[str] = Counter()
    for path, count in sizes.items():
        kind = path.suffix or "(none)"
        files[kind] += 1
        lines[kind] += count

    print(f"{'type':<10}{'files':>7}{'lines':>10}")
    for kind, count in lines.most_common(8):
        print(f"{kind:<10}{files[kind]:>7}{count:>10,}")
    print("\nlongest files")
    for path, count in sizes.most_common(5):
        print(f"{count:>8,}  {path}")


if __name__ == "__main__":
    main()
