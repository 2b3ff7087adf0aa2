"""This folder is on sys.path only in a run that has host functions."""

from _sandbox.functions import fill  # type: ignore[import-not-found]

fill(globals())
