"""Leaves the heap so that a run writes to as few of the image's pages as it can."""

import gc
from sys import getrefcount
from types import CodeType

from _ijfw import immortalize

# pymalloc serves small objects from pools, each holding blocks of one size.
_POOL_SIZE = 4096
_BLOCK_SIZES = range(32, 513, 8)


def seal() -> None:
    """Takes everything alive out of the reach of reference counts and the collector."""
    gc.collect()
    _immortalize_all()
    gc.freeze()
    for size in _BLOCK_SIZES:
        _plug_holes(size)


def _immortalize_all() -> None:
    # Being immortal is the mark of a visit: what was so before holds nothing.
    immortal = getrefcount(None)
    found = gc.get_objects()
    while found:
        fresh = []
        for value in found:
            if getrefcount(value) != immortal:
                immortalize(value)
                fresh.append(value)
        # The collector does not look inside code, nor at keys that are strings.
        found = gc.get_referents(*fresh)
        for value in fresh:
            if type(value) is CodeType:
                found += (value.co_consts, value.co_names, value.co_name, value.co_qualname)
            elif type(value) is dict:
                found += value


def _plug_holes(size: int) -> None:
    """Uses up the scattered free blocks of a size, so that a run's objects lie together."""
    pool = taken = 0
    while taken * size < _POOL_SIZE // 2:
        plug = bytes(size - bytes.__basicsize__)
        immortalize(plug)
        taken = taken + 1 if id(plug) // _POOL_SIZE == pool else 1
        pool = id(plug) // _POOL_SIZE
