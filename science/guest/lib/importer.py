"""Finds the pack's packages, and imports their ARM extension modules."""

import _imp
import os
import sys
from collections.abc import Iterable, Sequence
from importlib.machinery import (
    ExtensionFileLoader,
    FileFinder,
    ModuleSpec,
    PathFinder,
    SourceFileLoader,
)
from types import ModuleType
from typing import Any

import _arm
from _sandbox import project

from . import adjustments, loader

SITE = f"{loader.PACK}/usr/lib/python3/dist-packages"
_SUFFIX = ".cpython-313-arm-linux-gnueabi.so"
_LIBRARY = os.path.dirname(os.__file__)

# These win over the project's own copies, whose compiled parts are for the host.
_LEADING = {"numpy", "pandas", "matplotlib", "mpl_toolkits", "pylab", "contourpy", "kiwisolver"}
_LEADING |= {"PIL", "lxml", "yaml", "_yaml", "openpyxl", "scipy", "pydantic", "pydantic_core"}


class ArmLoader(ExtensionFileLoader):
    """Loads an extension module that was compiled for armel."""

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        if spec.name in adjustments.UNUSABLE:
            raise ModuleNotFoundError(f"the science pack lacks {spec.name}", name=spec.name)
        name = "PyInit_" + spec.name.rpartition(".")[2]
        module = _arm.create_module(loader.load_extension(self.path)[name], spec)
        # An old-style module knows only the last part of its name.
        if module.__name__ != spec.name and "." not in module.__name__:
            _rename(module, spec.name)
        return module

    def exec_module(self, module: ModuleType) -> None:
        _imp.exec_builtin(module)
        adjustments.adjust_extension(module)


def _rename(module: ModuleType, name: str) -> None:
    for value in vars(module).values():
        if type(value) is type(len) and value.__module__ == module.__name__:
            value.__module__ = name
    module.__name__ = name


def _source_loader(name: str, path: str) -> SourceFileLoader:
    kind = adjustments.EditingLoader if name in adjustments.EDITS else SourceFileLoader
    return kind(name, path)


def _finder_for(folder: str) -> FileFinder:
    if not f"{folder}/".startswith(f"{SITE}/"):
        raise ImportError("not a folder of the science pack", path=folder)
    # Where a module comes in both forms, its source is the faster here.
    return FileFinder(folder, (_source_loader, [".py"]), (ArmLoader, [_SUFFIX]))  # type: ignore[arg-type]


def _has_first_pydantic() -> bool:
    """Reports whether the project has version 1, which is plain Python and has another API."""
    project.extend_path()
    spec = PathFinder.find_spec("pydantic")
    folders = spec.submodule_search_locations if spec and spec.loader else None
    return any(not os.path.isdir(f"{folder}/_internal") for folder in folders or ())


class LeadingFinder:
    """Comes before the search of sys.path."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in _LEADING:
            return None
        # As under python3, a file beside the script comes first.
        front = sys.path[: sys.path.index(_LIBRARY)] if _LIBRARY in sys.path else []
        spec = PathFinder.find_spec(name, front)
        if spec and spec.loader:
            return spec
        if name == "pydantic" and _has_first_pydantic():
            return None
        return PathFinder.find_spec(name, [SITE])

    @staticmethod
    def find_distributions(context: Any) -> Iterable[Any]:
        name = (context.name or "").lower().replace("-", "_")
        if name == "pydantic" and _has_first_pydantic():
            return ()
        return _distributions(context) if name in _LEADING or name in ("pillow", "pyyaml") else ()


class TrailingFinder:
    """Comes after that search, with the packages that the leading ones depend on."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [SITE]) if path is None else None

    @staticmethod
    def find_distributions(context: Any) -> Iterable[Any]:
        return _distributions(context)


def _distributions(context: Any) -> Iterable[Any]:
    if context.path is not sys.path:
        return ()
    return PathFinder.find_distributions(type(context)(name=context.name, path=[SITE]))


def install() -> None:
    sys.path_hooks.insert(0, _finder_for)
    sys.meta_path.insert(sys.meta_path.index(PathFinder) - 1, LeadingFinder)
    sys.meta_path.append(TrailingFinder)
