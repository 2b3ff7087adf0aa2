"""Common operations on numpy and pandas. The translator is trained on their kinds, with other data.

The harness adds the lines that time one of OPERATIONS.
"""

import os
from collections.abc import Callable

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # on a busy machine, its threads slow native numpy down

import numpy as np
import pandas as pd

ROWS = 50_000
keys = np.arange(ROWS, dtype=np.int64) * 7919 % 10_007
values = keys / 10_007
frame = pd.DataFrame({"key": keys, "group": keys % 50, "kind": keys % 7, "value": values})
matrix = np.cos(np.arange(20_000, dtype=np.float64) ** 2 % 1009).reshape(400, 50)
words = pd.Series([f"item-{key}" for key in keys[:20_000].tolist()])
times = pd.date_range("2024-01-01", periods=ROWS, freq="min")

OPERATIONS: dict[str, Callable[[], float]] = {
    "sort": lambda: frame.sort_values(["group", "value"])["value"].iloc[777],
    "merge": lambda: len(frame.merge(frame.head(10_000)[["key", "kind"]], on="key")),
    "pivot": lambda: frame.pivot_table("value", "group", "kind", "median").to_numpy().sum(),
    "rolling": lambda: frame["value"].rolling(60).std().sum(),
    "resample": lambda: pd.Series(values, times).resample("h").max().sum(),
    "strings": lambda: words.str.upper().str.contains("M-12").sum(),
    "to-csv": lambda: frame.head(10_000).to_csv(float_format="%.4f").count("7"),
    "percentile": lambda: np.percentile(np.tile(values, 4), [10, 50, 99]).sum(),
    "elementwise": lambda: np.where(values > 0.5, np.exp(values), np.log1p(values)).sum(),
    "lstsq": lambda: np.linalg.lstsq(matrix, values[:400], rcond=None)[0].sum(),
    "fft": lambda: np.abs(np.fft.rfft(values)).max(),
    "histogram": lambda: np.histogram(values, bins=64)[0].max(),
}
