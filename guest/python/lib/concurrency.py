"""Fits asyncio and threading to the sandbox."""


def apply() -> None:
    """Runs at boot, before the common modules are imported."""
