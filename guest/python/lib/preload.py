"""Imports common modules into the image, and hides the effects of that from a run."""

import importlib
import logging
import os
import random
import sys
import time
from importlib.machinery import FrozenImporter
from types import FunctionType, ModuleType
from typing import Any, SupportsIndex

_MODULES = """
    argparse array ast base64 bisect bz2 calendar collections configparser contextlib copy csv
    dataclasses datetime decimal difflib enum fnmatch fractions functools glob gzip hashlib heapq
    html.parser importlib.util io itertools json logging lzma math operator pathlib pickle pprint
    random re shutil sqlite3 statistics string struct tarfile tempfile textwrap tokenize tomllib
    traceback typing unicodedata urllib.parse uuid warnings xml.etree.ElementTree zipfile
    _strptime encodings.ascii encodings.cp1252 encodings.cp437 encodings.latin_1 encodings.utf_8_sig
    _sandbox.functions
"""

# The preloaded modules that python3 would look for beside the script first, by
# the name of the file or folder that would win.
_replaceable: dict[str, str] = {}


_LIBRARY = os.path.dirname(os.__file__)

# What random.seed() comes to.
_seed = super(random.Random, random._inst).seed


class _SearchPath(list[str]):
    """sys.path, which notices a folder that is put before the standard library."""

    __slots__ = ()

    def insert(self, index: SupportsIndex, folder: str, /) -> None:
        super().insert(index, folder)
        self._admit([folder])

    def __setitem__(self, where: Any, value: Any, /) -> None:
        before = self.copy()
        super().__setitem__(where, value)
        self._admit([folder for folder in self if folder not in before])

    def __radd__(self, front: list[str], /) -> list[str]:
        if not isinstance(front, list):
            return NotImplemented
        joined = _SearchPath([*front, *self])
        joined._admit(front)
        return joined

    def _admit(self, added: list[str]) -> None:
        for folder in self:
            if folder == _LIBRARY:
                return
            if isinstance(folder, str) and folder in added:
                _yield_to(folder or ".")


def import_modules() -> None:
    """Imports the modules that most scripts need."""
    for name in _MODULES.split():
        importlib.import_module(name)
    for name in sys.stdlib_module_names.intersection(sys.modules):
        if not _is_fixed(name) and name != "encodings":
            _replaceable[name] = _replaceable[name + ".py"] = name
    sys.path = _SearchPath(sys.path)


def refresh() -> None:
    """Renews what modules took from the seed and the clock when they were imported."""
    _seed()
    logging._startTime = time.time_ns()  # type: ignore[attr-defined]


def _yield_to(folder: str) -> None:
    """Forgets each preloaded module that has a namesake in folder, unless it is in use."""
    try:
        entries = os.listdir(folder)
    except (OSError, ValueError):
        return
    namesakes = {
        _replaceable[entry]
        for entry in _replaceable.keys() & entries
        if entry.endswith(".py") or os.path.isfile(f"{folder}/{entry}/__init__.py")
    }
    if namesakes and not os.path.samefile(folder, _LIBRARY):
        for package in namesakes - _in_use():
            _forget(package)


def _in_use() -> set[str]:
    """Returns the packages that python3 would have imported by now, going by their names."""
    reached = {"__main__"}
    pending = ["__main__"]
    while pending:
        for value in list(getattr(sys.modules.get(pending.pop()), "__dict__", {}).values()):
            kind = type(value)
            if kind is ModuleType:
                name = value.__name__
            elif kind is FunctionType or issubclass(kind, type):
                name = getattr(value, "__module__", None)
            else:
                continue
            if isinstance(name, str) and name not in reached and not name.startswith("_sandbox"):
                reached.add(name)
                if not _is_fixed(name):
                    pending.append(name)
    return {name.partition(".")[0] for name in reached}


def _is_fixed(name: str) -> bool:
    """Reports whether python3 finds a module without a look at sys.path."""
    return name in sys.builtin_module_names or FrozenImporter.find_spec(name) is not None


def _forget(package: str) -> None:
    del _replaceable[package], _replaceable[package + ".py"]
    for name in list(sys.modules):
        if name.partition(".")[0] == package:
            del sys.modules[name]
