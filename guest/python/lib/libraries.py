"""Changes to common packages, each made once one of their modules has run."""

import functools
import os
from types import ModuleType
from typing import Any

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


def keep_joblib_serial(module: ModuleType) -> None:
    """Has joblib do without processes, as it can: its own pool would start an interpreter."""
    vars(module).update(mp=None, assert_spawning=None)


def use_own_bundle(module: ModuleType) -> None:
    """Debian's certifi names a file of the system's, which the sandbox lacks."""
    own = os.path.join(os.path.dirname(str(module.__file__)), "cacert.pem")
    if os.path.exists(own) and not os.path.exists(module.where()):
        vars(module)["where"] = lambda: own
