"""Loads and links the pack's ARM libraries, as ld.so would."""

import os

import _arm

from . import elf

PACK = "/lib/science"
_FOLDERS = [f"{PACK}/usr/lib/arm-linux-gnueabi{sub}" for sub in ("", "/blas", "/lapack")]

# Ours come first, then those of shared libraries in the order of loading. An extension
# module's symbols are its own.
_symbols = _arm.exports()
# For each thread-local symbol, its library's number and its offset.
_thread_locals: dict[str, tuple[int, int]] = {}
_sought: set[str] = set()
_extensions: dict[str, dict[str, int]] = {}


def load_extension(path: str) -> dict[str, int]:
    """Returns the addresses of what an extension module defines."""
    if path not in _extensions:
        # Some libraries leave it to the program to bring libgcc.
        _load_shared("libgcc_s.so.1")
        _extensions[path] = _load(path, shared=False)
    return _extensions[path]


def _load_shared(soname: str, *beside: str) -> None:
    """Skips a library that the pack lacks: its functions are ours, or stop the run when called."""
    if soname in _sought:
        return
    for folder in (*_FOLDERS, *beside):
        for name in os.listdir(folder):
            if name == soname or name.startswith(soname + "."):
                _load(f"{folder}/{name}", shared=True)
                _sought.add(soname)
                return
    _sought.add(soname)


def _load(path: str, shared: bool) -> dict[str, int]:
    with open(path, "rb") as file:
        layout = elf.Layout(file)
        base, memory = _arm.allocate(layout.size)
        image = elf.Image(layout, memory)
    for soname in image.needed:
        _load_shared(soname, os.path.dirname(path))
    unwind, storage = layout.segment(elf.ARM_EXIDX), layout.segment(elf.TLS)
    number = _arm.add_library(
        os.path.basename(path),
        image.build_id(),
        (base, layout.size),
        (base + unwind.address, unwind.size // 8),
        (base + storage.address, storage.file_size, storage.size),
    )
    defined = {s.name: base + s.value for s in image.symbols if s.defined}
    if shared:
        _share(image, number, defined)
    _relocate(image, base, number, _symbols if shared else defined, path)
    _initialize(image, base)
    return defined


def _share(image: elf.Image, number: int, defined: dict[str, int]) -> None:
    for symbol in image.symbols:
        if symbol.defined and symbol.kind == elf.THREAD_LOCAL:
            _thread_locals.setdefault(symbol.name, (number, symbol.value))
    for name, address in defined.items():
        if _symbols.setdefault(name, address) != address:
            _arm.note_replaced(name, address)


def _relocate(image: elf.Image, base: int, number: int, first: dict[str, int], path: str) -> None:
    words = image.words
    for address, info in image.relocations():
        kind, at = info & 255, address >> 2
        if kind == elf.RELATIVE:
            words[at] = words[at] + base & 0xFFFFFFFF
            continue
        symbol = image.symbols[info >> 8]
        if kind in (elf.GLOB_DAT, elf.JUMP_SLOT, elf.ABS32):
            value = first.get(symbol.name) or _symbols.get(symbol.name) or _absent(symbol, path)
            words[at] = value + (words[at] if kind == elf.ABS32 else 0) & 0xFFFFFFFF
        elif kind in (elf.TLS_DTPMOD32, elf.TLS_DTPOFF32):
            own = symbol.defined or not symbol.name
            owner, offset = (number, symbol.value) if own else _thread_locals[symbol.name]
            words[at] = owner if kind == elf.TLS_DTPMOD32 else offset
        else:
            raise ImportError(f"{path}: relocations of kind {kind} are not supported")


def _absent(symbol: elf.Symbol, path: str) -> int:
    if symbol.weak:
        return 0
    if symbol.kind == elf.OBJECT:
        raise ImportError(f"{path}: the variable {symbol.name} is not supported")
    return _arm.missing(symbol.name)


def _initialize(image: elf.Image, base: int) -> None:
    if elf.INIT in image.tags:
        _arm.call(base + image.tags[elf.INIT])
    first = image.tags.get(elf.INIT_ARRAY, 0) // 4
    for function in image.words[first : first + image.tags.get(elf.INIT_ARRAYSZ, 0) // 4]:
        _arm.call(function)
