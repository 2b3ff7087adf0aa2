"""Lets a function of ours take the place of a built-in one."""

from collections.abc import Callable
from typing import Any


class Unbound(staticmethod):  # type: ignore[type-arg]
    """Does not become a method when a class holds it, and is copied and pickled by name."""

    def __init__(self, function: Callable[..., Any], module: str) -> None:
        super().__init__(function)
        self.__module__ = module

    def __reduce__(self) -> str:
        return self.__name__
