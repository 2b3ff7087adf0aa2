"""The built-in module of arm/module.c."""

from importlib.machinery import ModuleSpec
from types import ModuleType

def exports() -> dict[str, int]:
    """Returns the addresses of our functions and variables that ARM code may import."""

def missing(name: str, /) -> int:
    """Returns the address of a function that stops the run, giving this name."""

def note_replaced(name: str, address: int, /) -> None:
    """Tells of a library's definition that an earlier one stands in front of."""

def allocate(size: int, /) -> tuple[int, memoryview]:
    """Returns zeroed memory that is never freed, and its address."""

def add_library(
    name: str,
    build_id: str,
    base_and_size: tuple[int, int],
    unwind_table_and_entries: tuple[int, int],
    storage_image_and_sizes: tuple[int, int, int],
    /,
) -> int:
    """Patches a library and returns its number. Refuses one that the recipe has not seen."""

def call(function: int, argument: int = 0, /) -> int:
    """Calls ARM code, and returns its r0."""

def create_module(initializer: int, spec: ModuleSpec, /) -> ModuleType:
    """Calls a PyInit function, and makes the module that it describes."""

def translate(use: bool, /) -> None:
    """Turns the translated code on or off. Without it, everything is interpreted."""

def start_profile() -> None:
    """Starts to count where the interpreter's jumps arrive."""

def profile() -> dict[str, memoryview]:
    """Returns each library's counts by its build id. arm/libraries.h has their form."""
