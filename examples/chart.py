"""Draws the README's chart inside the sandbox: the lines of code in a project, by folder.

Run it with: ijfw-wasm run --project . --out docs examples/chart.py
"""

import os
from pathlib import Path

import matplotlib.pyplot as plt  # type: ignore[import-not-found]
import pandas as pd  # type: ignore[import-untyped]

LANGUAGES = {".go": "Go", ".py": "Python", ".js": "JavaScript", ".c": "C"}
SKIPPED = {".git", "assets", "node_modules", "testdata"}

project = Path(os.environ["IJFW_PROJECT_ROOT"])
rows = []
for folder, inner, names in project.walk():
    inner[:] = set(inner) - SKIPPED
    top = (*folder.relative_to(project).parts, "(root)")[0]
    for path in map(folder.joinpath, names):
        if path.suffix in LANGUAGES:
            rows.append((top, LANGUAGES[path.suffix], path.read_bytes().count(b"\n")))

files = pd.DataFrame(rows, columns=["folder", "language", "lines"])
table = files.pivot_table("lines", "folder", "language", "sum", fill_value=0)
largest = table.loc[table.sum(axis=1).nlargest(7).index[::-1]]
axes = largest.plot.barh(stacked=True, figsize=(6.4, 2.6), xlabel="lines", ylabel="")
axes.spines[["top", "right"]].set_visible(False)
axes.legend(frameon=False)
plt.savefig("lines.png", bbox_inches="tight")
