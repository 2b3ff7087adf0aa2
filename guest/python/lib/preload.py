"""Imports common modules into the image, and hides the effects of that from a run."""

import importlib
import logging
import os
import random
import sys
import time
from importlib.machinery import FrozenImporter

_MODULES = """
    argparse array ast base64 bisect bz2 calendar collections configparser contextlib copy csv
    dataclasses datetime decimal difflib enum fnmatch fractions functools glob gzip hashlib heapq
    html.parser importlib.util io itertools json logging lzma math operator pathlib pickle pprint
    random re shutil sqlite3 statistics string struct tarfile tempfile textwrap tokenize tomllib
    traceback typing unicodedata urllib.parse uuid warnings xml.etree.ElementTree zipfile
    _strptime encodings.ascii encodings.cp1252 encodings.cp437 encodings.latin_1 encodings.utf_8_sig
"""

# The preloaded modules that python3 would look for beside the script first, by
# the name of the file or folder that would win.
_replaceable: dict[str, str] = {}


def import_modules() -> None:
    """Imports the modules that most scripts need."""
    for name in _MODULES.split():
        importlib.import_module(name)
    for name in sys.stdlib_module_names.intersection(sys.modules):
        fixed = name in sys.builtin_module_names or FrozenImporter.find_spec(name)
        if not fixed and name != "encodings":
            _replaceable[name] = _replaceable[name + ".py"] = name


def refresh() -> None:
    """Renews what modules took from the seed and the clock when they were imported."""
    random.seed()
    logging._startTime = time.time_ns()  # type: ignore[attr-defined]


def yield_to(folder: str) -> None:
    """Forgets each preloaded module that has a namesake in folder."""
    try:
        entries = os.listdir(folder)
    except OSError:
        return
    for entry in _replaceable.keys() & entries:
        if entry.endswith(".py") or os.path.isfile(f"{folder}/{entry}/__init__.py"):
            _forget(_replaceable[entry])


def _forget(package: str) -> None:
    for name in list(sys.modules):
        if name.partition(".")[0] == package:
            del sys.modules[name]
