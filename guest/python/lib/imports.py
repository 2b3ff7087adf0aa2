"""Our part in an import: stand-ins, the project's packages, and changes to modules as they load."""

import importlib
import os
import sys
from collections.abc import Sequence
from importlib import machinery
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

from . import project, standins
from .standins import sockets

_LIBRARY = os.path.dirname(os.__file__)

# Modules too seldom used to be in the image, with the file and the function of ours that
# adjust each once it has run.
ADJUSTED = {
    "_pytest.cacheprovider": ("libraries", "move_pytest_cache"),
    "_pytest.config": ("libraries", "skip_compiled_plugins"),
    "certifi.core": ("libraries", "use_own_bundle"),
    "joblib._multiprocessing_helpers": ("libraries", "keep_joblib_serial"),
    "multiprocessing.connection": ("standins.connections", "adjust_connection"),
    "multiprocessing.heap": ("standins.shared_memory", "adjust_heap"),
    "multiprocessing.context": ("standins.forks", "adjust_context"),
    "multiprocessing.queues": ("standins.connections", "adjust_queues"),
    "multiprocessing.resource_tracker": ("standins.shared_memory", "adjust_tracker"),
    "multiprocessing.shared_memory": ("standins.shared_memory", "adjust_shared_memory"),
    "venv": ("standins.services", "adjust_venv"),
}


class SandboxFinder:
    """Comes just before the search of sys.path."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in ADJUSTED:
            return _adjusting(PathFinder.find_spec(name, path, target))
        if name in standins.MODULES:
            # As under python3, a file beside the script comes first.
            front = sys.path[: sys.path.index(_LIBRARY)] if _LIBRARY in sys.path else []
            spec = PathFinder.find_spec(name, front)
            return spec if spec and spec.loader else standins.spec_for(name)
        if name.partition(".")[0] in sys.stdlib_module_names:
            return None
        return project.find_spec(name, path)

    @staticmethod
    def invalidate_caches() -> None:
        project.forget()

    # importlib.metadata and pkgutil ask each finder in turn, and then read sys.path.

    @staticmethod
    def find_distributions(*_args: object, **_options: object) -> tuple[()]:
        project.extend_path()
        return ()

    iter_modules = find_distributions


class CompiledLoader(machinery.ExtensionFileLoader):
    """Refuses by name, where the interpreter would say only that it lacks dlopen."""

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        try:
            return super().create_module(spec)
        except ImportError as error:
            if error.msg != "dlopen not implemented":
                raise
        text = f"{spec.name} is compiled code, and the sandbox has no shared libraries"
        raise ImportError(text, name=spec.name, path=self.path)


def _adjusting(spec: ModuleSpec | None) -> ModuleSpec | None:
    if spec and isinstance(spec.loader, SourceFileLoader):
        file, function = ADJUSTED[spec.name]
        execute = spec.loader.exec_module

        def exec_module(module: ModuleType) -> None:
            execute(module)
            if file == "libraries" or str(module.__file__).startswith(_LIBRARY):
                getattr(importlib.import_module(f"{__package__}.{file}"), function)(module)

        vars(spec.loader)["exec_module"] = exec_module
    return spec


def install() -> None:
    """Runs first of all, as asyncio imports ssl, socket and signal."""
    sys.meta_path.insert(sys.meta_path.index(PathFinder), SandboxFinder)
    # No extension can be loaded, so a module that comes in both forms is taken from its source.
    sys.path_hooks[-1] = machinery.FileFinder.path_hook(
        (SourceFileLoader, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
        (CompiledLoader, machinery.EXTENSION_SUFFIXES),
    )
    sockets.install()
    standins.add_constants(importlib.import_module("_signal"))
