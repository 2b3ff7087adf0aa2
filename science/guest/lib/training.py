"""Counts where ARM code spends its time, for recipe/choose.py."""

import json
from importlib import import_module

import _arm


def start() -> None:
    _arm.translate(False)
    _arm.start_profile()


def save(path: str) -> None:
    """Writes pairs of an offset and its count, by each library's build id."""
    numpy, counts = import_module("numpy"), {}
    copies = {build_id: bytes(view) for build_id, view in _arm.profile().items()}
    _arm.translate(True)
    for build_id, data in copies.items():
        arrivals = numpy.frombuffer(data, numpy.uint32)
        (places,) = arrivals.nonzero()
        counts[build_id] = numpy.stack([4 * places, arrivals[places]], 1).tolist()
    with open(path, "w") as file:
        json.dump(counts, file)
