"""Completes hashlib with the host's algorithms."""

import sys

from . import openssl


def apply() -> None:
    """Runs at boot, before the common modules are imported."""
    sys.modules["_hashlib"] = openssl
