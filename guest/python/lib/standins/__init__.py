"""Stands in for the modules, and parts of modules, that CPython does not build for WASI.

Each has its real constants and classes, and whatever works without the outside world.
The rest raises an error that names the call and what the sandbox lacks.
"""

import errno
import importlib
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

# The modules that are made on demand, with the file and the function that fill each.
MODULES = {
    "_curses": ("terminals", "fill_curses"),
    "_curses_panel": ("terminals", "fill_panel"),
    "_multiprocessing": ("channels", "fill_semaphores"),
    "_posixshmem": ("services", "fill_shared_memory"),
    "_posixsubprocess": ("services", "fill_subprocess"),
    "_ssl": ("tls", "fill"),
    "_tkinter": ("terminals", "fill_tkinter"),
    "readline": ("history", "fill"),
    "syslog": ("services", "fill_syslog"),
    "termios": ("terminals", "fill_termios"),
}

with open(f"{__path__[0]}/constants.txt") as _file:
    _CONSTANTS = dict(section.split("]") for section in _file.read().split("[")[1:])


class _Loader:
    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        file, function = MODULES[module.__name__]
        add_constants(module)
        getattr(importlib.import_module(f"{__name__}.{file}"), function)(module)


def spec_for(name: str) -> ModuleSpec:
    """Returns the way to import one of MODULES."""
    loader: Any = _Loader()
    return ModuleSpec(name, loader, origin="built-in")


def add_constants(module: ModuleType) -> None:
    """Gives a module its section of constants.txt."""
    for entry in _CONSTANTS.get(module.__name__, "").split():
        name, value = entry.split("=")
        setattr(module, name, int(value))


def provide(module: ModuleType, *members: Any) -> None:
    """Makes functions and classes the module's own."""
    for member in members:
        member.__module__ = module.__name__
        setattr(module, member.__name__, member)


def new_class(module: ModuleType, name: str, *bases: type) -> Any:
    """Adds an empty class to a module, and returns it."""
    made = type(name, bases, {})
    provide(module, made)
    return made


def refuse(owner: Any, names: str, lack: str, error: type[Exception] = OSError) -> None:
    """Gives a module or class functions that fail because the sandbox has no such thing."""
    for name in names.split():
        function = _refusal(owner.__name__.lstrip("_"), name, lack, error)
        function.__module__ = getattr(owner, "__module__", owner.__name__)
        setattr(owner, name, function)


def _refusal(owner: str, name: str, lack: str, error: type[Exception]) -> Callable[..., NoReturn]:
    def fail(*_args: object, **_options: object) -> NoReturn:
        message = f"{owner}.{name}() cannot work: the sandbox has no {lack}"
        raise OSError(errno.ENOTSUP, message) if error is OSError else error(message)

    fail.__name__ = fail.__qualname__ = name
    return fail
