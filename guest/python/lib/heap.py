"""Leaves the heap so that a run writes to as few of the image's pages as it can."""

import gc
from types import CodeType

from _ijfw import immortalize



def seal() -> None:
    """Takes everything alive out of the reach of reference counts and the collector."""
    gc.collect()
    _immortalize_all()
    gc.freeze()


def _immortalize_all() -> None:
    # The collector lists only containers, and does not look inside code.
    pending = gc.get_objects()
    seen = set()
    while pending:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        immortalize(value)
        pending += gc.get_referents(value)
        if type(value) is CodeType:
            pending += (value.co_consts, value.co_names, value.co_name, value.co_qualname)
        elif type(value) is dict:
            pending += value
