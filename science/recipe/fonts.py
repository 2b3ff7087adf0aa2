"""Run inside the sandbox, prints guest/lib/matplotlib/fontlist-v390.json."""

import json
from pathlib import Path

import matplotlib

# With no list in its cache, the font manager makes one as it is imported.
matplotlib.get_cachedir = lambda: "/scratch"
__import__("matplotlib.font_manager")

fonts = json.loads(next(Path("/scratch").glob("fontlist-*.json")).read_text())
for kind in ("afmlist", "ttflist"):
    fonts[kind].sort(key=lambda font: font["fname"])
print(json.dumps(fonts).replace('{"fname"', '\n{"fname"'))
