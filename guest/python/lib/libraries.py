"""Changes to common packages, each made once one of their modules has run."""

import functools
import os
import sys
from types import ModuleType
from typing import Any

from . import hints

_PYTEST_CACHE = "/tmp/.pytest_cache"


def move_pytest_cache(module: ModuleType) -> None:
    """Keeps pytest's cache in /tmp when the project cannot hold it."""
    usual = getattr(getattr(module, "Cache", None), "cache_dir_from_config", None)
    if usual is None:
        return

    @functools.wraps(usual)
    def cache_dir_from_config(*args: Any, **options: Any) -> Any:
        folder = usual(*args, **options)
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        return folder if os.access(nearest, os.W_OK) else type(folder)(_PYTEST_CACHE)

    module.Cache.cache_dir_from_config = staticmethod(cache_dir_from_config)


def skip_compiled_plugins(module: ModuleType) -> None:
    """Has pytest do without an installed plugin that needs compiled code, and say so."""
    manager = getattr(module, "PytestPluginManager", None)
    if manager is None:
        return
    usual = manager.load_setuptools_entrypoints

    def load_setuptools_entrypoints(self: Any, group: str, name: str | None = None) -> int:
        from importlib.metadata import distributions

        entries = (entry for each in distributions() for entry in each.entry_points)
        for entry in entries:
            if entry.group != group or name not in (None, entry.name):
                continue
            if self.is_blocked(entry.name) or self.get_plugin(entry.name):
                continue
            try:
                plugin = entry.load()
            except ImportError as error:
                if not (needed := hints.compiled_module(error)):
                    raise
                self.set_blocked(entry.name)
                why = f"it needs {needed}, which is compiled code"
                print(f"pytest runs without the plugin {entry.name}: {why}", file=sys.stderr)
            else:
                if entry.value == "_hypothesis_pytestplugin":
                    _leave_hypothesis_unloaded(plugin)
        count: int = usual(self, group, name)
        return count

    manager.load_setuptools_entrypoints = load_setuptools_entrypoints


def _leave_hypothesis_unloaded(module: ModuleType) -> None:
    """Its plugin would import it, and its compiled code, to sum up a suite that never used it."""
    usual = getattr(module, "pytest_terminal_summary", None)
    if usual is None:
        return

    def pytest_terminal_summary(terminalreporter: Any) -> None:
        if "hypothesis" in sys.modules:
            usual(terminalreporter)

    vars(module)["pytest_terminal_summary"] = pytest_terminal_summary


def keep_joblib_serial(module: ModuleType) -> None:
    """Has joblib do without processes, as it can: its own pool would start an interpreter."""
    vars(module).update(mp=None, assert_spawning=None)


def use_own_bundle(module: ModuleType) -> None:
    """Debian's certifi names a file of the system's, which the sandbox lacks."""
    own = os.path.join(os.path.dirname(str(module.__file__)), "cacert.pem")
    if os.path.exists(own) and not os.path.exists(module.where()):
        vars(module)["where"] = lambda: own
