"""Completes hashlib with the host's algorithms, and speeds up zlib with its codecs."""

import sys

from . import deflate, inflate, openssl


def apply() -> None:
    """Runs at boot, before the common modules are imported."""
    sys.modules["_hashlib"] = openssl
    deflate.install()
    inflate.install()
