"""Completes hashlib with the host's algorithms."""


def apply() -> None:
    """Runs at boot, before the common modules are imported."""
