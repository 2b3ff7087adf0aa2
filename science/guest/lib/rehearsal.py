"""Does the commonest work once at boot, so that what it imports and caches is in the image."""

import io
import sys
from importlib import import_module


def perform() -> None:
    if "numpy" in sys.modules:
        _rehearse_numpy()
    if "pandas" in sys.modules:
        _rehearse_pandas()
    if "matplotlib.pyplot" in sys.modules:
        _rehearse_matplotlib()


def _rehearse_numpy() -> None:
    for part in ("random", "fft", "ma", "rec", "polynomial"):
        import_module(f"numpy.{part}")
    repr(import_module("numpy").linspace(0, 1, 5))


def _rehearse_pandas() -> None:
    pandas = import_module("pandas")
    text = io.StringIO("name,day,amount\na,2025-01-01,1.5\nb,2025-01-02,2\n")
    table = pandas.read_csv(text, parse_dates=["day"])
    repr(table.merge(table.groupby("name")["amount"].agg(["sum", "mean"]), on="name").describe())
    repr(table.pivot_table("amount", "name", "day"))
    table.to_csv()


def _rehearse_matplotlib() -> None:
    """Draws nothing, as matplotlib would keep the font's file open, which an image cannot."""
    for part in ("backends.backend_agg", "backends.backend_svg", "dates"):
        import_module(f"matplotlib.{part}")
    import_module("matplotlib.figure").Figure().subplots()
    import_module("PIL.Image").preinit()
    if "pandas" in sys.modules:
        import_module("pandas.plotting._matplotlib")
