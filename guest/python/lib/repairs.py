"""Corrects what gives wrong answers on WASI, and adds what scripts expect of Unix."""

import _locale
import functools
import importlib
import importlib.util
import os
import platform
import posix
import sys
import time
from collections.abc import Callable, Sized
from types import FunctionType, ModuleType
from typing import Any

from . import alarms, identity, time_format, xz_presets
from .standins import add_constants, system

# Modules that CPython does not build for WASI. Ours are in the files unix_NAME.py.
_UNIX_MODULES = ("fcntl", "grp", "pwd", "resource")
_BLOCK_SIZE = 4096
_PLAIN_LOCALES = {"C", "POSIX", "C.UTF-8", "C.utf8", "UTF-8"}

_libc_ver = platform.libc_ver
_setlocale = _locale.setlocale


def apply() -> None:
    """Puts everything in place, before the modules that look for it are imported."""
    for function in (times, *identity.FUNCTIONS):
        function.__module__ = "posix"
        vars(os)[function.__name__] = vars(posix)[function.__name__] = function
        if function.__name__ not in os.__all__:
            os.__all__.append(function.__name__)
    for name in _UNIX_MODULES:
        load_as(name, f"{os.path.dirname(__file__)}/unix_{name}.py")
    system.install()
    alarms.install()
    time_format.install()
    xz_presets.install()
    vars(_locale)["setlocale"] = vars(importlib.import_module("locale"))["_setlocale"] = setlocale
    platform.libc_ver = libc_ver
    _correct_file_status()
    _correct_sysconfig()
    _sample_long_ranges()


def load_as(name: str, path: str) -> ModuleType:
    """Imports a file that is not on sys.path."""
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    add_constants(module)
    spec.loader.exec_module(module)
    return module


def _correct_file_status() -> None:
    # WASI reports no blocks, so sizes on disk would all be 0.
    def blocks(status: os.stat_result) -> int:
        return -(-status.st_size // _BLOCK_SIZE) * (_BLOCK_SIZE // 512)

    # A listing's own numbers are not those of stat.
    def inode(entry: os.DirEntry[str]) -> int:
        return entry.stat(follow_symlinks=False).st_ino

    os.stat_result.st_blocks = property(blocks)  # type: ignore[assignment, method-assign]
    os.stat_result.st_blksize = _BLOCK_SIZE  # type: ignore[assignment, method-assign]
    os.DirEntry.inode = inode  # type: ignore[assignment, method-assign]


def _correct_sysconfig() -> None:
    variables = importlib.import_module("_sysconfigdata__wasi_wasm32-wasi").build_time_vars
    for name, value in variables.items():
        if isinstance(value, str) and value.startswith("//"):
            variables[name] = value[1:]
    variables["TZPATH"] = "/lib/zoneinfo"

    # The prefix is "/", and normpath keeps a leading pair of slashes.
    sysconfig = vars(importlib.import_module("sysconfig"))
    substitute = sysconfig["_subst_vars"]

    def substitute_below_root(template: str, values: dict[str, object]) -> str:
        path: str = substitute(template, values)
        return path[1:] if path.startswith("//") else path

    sysconfig["_subst_vars"] = substitute_below_root


def _sample_long_ranges() -> None:
    # len() ends at 32 bits, and the ten-digit numbers are already more than that.
    random = vars(importlib.import_module("random"))

    def length(items: Sized) -> int:
        if isinstance(items, range):
            return items.index(items[-1]) + 1 if items else 0
        return len(items)

    def widen(usual: Any) -> Callable[..., Any]:
        wide = FunctionType(usual.__code__, {**random, "len": length}, None, usual.__defaults__)
        wide.__kwdefaults__ = usual.__kwdefaults__

        @functools.wraps(usual)
        def method(self: Any, /, population: Any, *args: Any, **options: Any) -> Any:
            chosen = wide if type(population) is range else usual
            return chosen(self, population, *args, **options)

        return method

    for name in ("choices", "sample"):
        setattr(random["Random"], name, widen(getattr(random["Random"], name)))
        random[name] = getattr(random["_inst"], name)


def libc_ver(
    executable: str | None = None, lib: str = "", version: str = "", chunksize: int = 16384
) -> tuple[str, str]:
    """Tries to determine the libc version that the file executable is linked against."""
    try:
        return _libc_ver(executable, lib, version, chunksize)
    except FileNotFoundError as error:
        if error.filename != sys.executable:  # which is no file here
            raise
        return lib, version


def setlocale(category: int, name: str | None = None, /) -> str:
    """Activates/queries locale processing."""
    # libc accepts any name, and goes on formatting as C does.
    if name == "":
        name = "C.UTF-8" if category in (_locale.LC_ALL, _locale.LC_CTYPE) else "C"
    if isinstance(name, str) and not _PLAIN_LOCALES.issuperset(name.split(";")):
        error = importlib.import_module("locale").Error
        raise error(f"unsupported locale setting {name!r}: the sandbox has only C and C.UTF-8")
    return _setlocale(category, name)


def times() -> os.times_result:
    """Return a collection containing process timing information."""
    # wasi-libc counts nanoseconds here, which CPython takes for clock ticks.
    return os.times_result((time.process_time(), 0.0, 0.0, 0.0, time.monotonic()))
