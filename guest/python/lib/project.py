"""Finds the project's own packages: its src folder, its virtual environment and editable installs.

The host is asked for them only when an import would otherwise fail.
"""

import importlib
import os
import re
import sys
import warnings
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from typing import Any

from _ijfw import call

_ROOT = "/project"
# What setuptools has a .pth file run. No such file is run here.
_DISTUTILS_HOOK = "_distutils_hack"
# How many releases before a removal Python usually starts to warn of it.
_NOTICE = 2

# What follows the project on sys.path, or None until the host has been asked.
_folders: list[str] | None = None
# The editable installs that name modules and not a folder: the place of each, without ".py".
_placed: dict[str, str] = {}


def _deprecated(name: str, message: str = "", *, remove: tuple[int, int], **_: Any) -> None:
    """Spares a package the notices that the older Python for which it was installed would not give.

    A suite that makes errors of warnings would otherwise fail inside its own pytest.
    """
    blamed = sys._getframe(1).f_back
    file = blamed.f_code.co_filename if blamed else ""
    installed = re.search(r"/python3\.(\d+)/site-packages/", file)
    if not installed or int(installed[1]) >= min(remove[1] - _NOTICE, sys.version_info.minor):
        text = message or vars(warnings)["_DEPRECATED_MSG"]
        text = text.format(name=name, remove=f"{remove[0]}.{remove[1]}")
        warnings.warn(text, DeprecationWarning, stacklevel=3)


def forget() -> None:
    """Has the next search ask the host again."""
    global _folders
    _folders = None


def extend_path() -> None:
    """Puts the project's folders on sys.path, unless the script has taken the project off it."""
    global _folders
    if _ROOT not in sys.path:
        return
    if _folders is None:
        fields = [os.fsdecode(field) for field in call("python.packages").split(b"\0")[:-1]]
        places = list(zip(fields[::2], fields[1::2], strict=True))
        _placed.clear()
        _placed.update((name, path) for name, path in places if name)
        _folders = [path for name, path in places if not name]
        if _folders:
            vars(warnings)["_deprecated"] = _deprecated
    # At every search, as test runners put back the sys.path that they saved.
    if missing := [folder for folder in _folders if folder not in sys.path]:
        after = len(sys.path) - sys.path[::-1].index(_ROOT)
        while after < len(sys.path) and sys.path[after] in _folders:
            after += 1
        sys.path[after:after] = missing


def find_spec(name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    """Prepares the search of sys.path, and returns only what that search would not find."""
    if path is None and _folders is None and _is_whole(PathFinder.find_spec(name)):
        return None
    if path is None:
        extend_path()
    if name == "distutils" and PathFinder.find_spec(_DISTUTILS_HOOK):
        spec: ModuleSpec | None
        spec = importlib.import_module(_DISTUTILS_HOOK).DISTUTILS_FINDER.find_spec(name, path)
        return spec
    if not _placed:
        return None
    place = _placed.get(name)
    if place is None and not any(other.startswith(f"{name}.") for other in _placed):
        return None
    found = PathFinder.find_spec(name, path)
    if _is_whole(found):
        return None
    for file in (f"{place}/__init__.py", f"{place}.py") if place else ():
        if os.path.isfile(file):
            return spec_from_file_location(name, file)
    namespace = found or ModuleSpec(name, None, is_package=True)
    if place:
        namespace.submodule_search_locations = [
            *(namespace.submodule_search_locations or ()),
            place,
        ]
    return namespace


def _is_whole(spec: ModuleSpec | None) -> bool:
    """A bare folder is not: a package later on the path would win over it, or add to it."""
    return spec is not None and spec.loader is not None
