"""Start-up code for the science pack, which /lib/ijfw loads as the package _extension."""

import importlib
import os
import sys

from _sandbox import display, preload

from . import importer

_PRELOAD = "/lib/science-boot/preload"
# How much of a table a session's value shows. Printing one is left as pandas has it.
_TABLE_OPTIONS = ("display.max_columns", 40, "display.width", 240)

_refresh = preload.refresh
_describe = display.describe


def boot() -> None:
    """Makes the pack importable, and imports into the image what the host names."""
    importer.install()
    preload.refresh = refresh
    display.describe = describe
    if os.path.exists(_PRELOAD):
        with open(_PRELOAD) as file:
            names = file.read().split()
        for name in names:
            importlib.import_module(name)
        importlib.import_module(f"{__name__}.rehearsal").perform()


def refresh() -> None:
    """Also renews the seed that numpy took when the image was made."""
    _refresh()
    if generator := sys.modules.get("numpy.random"):
        generator.seed(memoryview(os.urandom(16)).cast("I").tolist())


def describe(value: object) -> str:
    """Shows all the columns of a table, where pandas would fit it to a terminal of 80."""
    pandas = sys.modules.get("pandas")
    if isinstance(value, getattr(pandas, "DataFrame", ())) and pandas:
        options = pandas.options.display
        if (options.max_columns, options.width) == (0, 80):
            with pandas.option_context(*_TABLE_OPTIONS):
                return str(_describe(value))
    return str(_describe(value))
