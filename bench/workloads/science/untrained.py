"""Ordinary operations of kinds that science/recipe/exercises.py lacks, and must go on lacking.

The harness adds the lines that time one of OPERATIONS.
"""

import os
from collections.abc import Callable

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # on a busy machine, its threads slow native numpy down

import numpy as np
import pandas as pd

ROWS = 50_000
keys = np.arange(ROWS, dtype=np.int64) * 7919 % 10_007
values = np.sin(keys) + 2
frame = pd.DataFrame({"key": keys, "group": keys % 50, "value": values})
words = pd.Series([f" item-{key} " for key in keys.tolist()])
times = pd.Series(pd.date_range("2024-01-01", periods=ROWS, freq="17min"))
lists = pd.Series([[key, key + 1, key + 2] for key in keys[:20_000].tolist()])

OPERATIONS: dict[str, Callable[[], float]] = {
    "rolling-quantile": lambda: frame["value"].rolling(30).quantile(0.9).iloc[777],
    "rolling-skew": lambda: frame["value"].rolling(30).skew().iloc[777],
    "group-cummin": lambda: frame.groupby("group")["value"].cummin().iloc[777],
    "group-head": lambda: len(frame.groupby("key").head(2)),
    "explode": lambda: lists.explode().iloc[777],
    "iso-week": lambda: times.dt.isocalendar().week.iloc[7777],
    "strip-title": lambda: words.str.strip().str.title().iloc[777].count("I"),
    "clip-round": lambda: frame.clip(1.5, 900).round(2)["value"].iloc[778],
    "select": lambda: np.select([values < 1.5, values < 2.5], [10, 20], 30)[778],
    "histogram2d": lambda: np.histogram2d(values, keys, bins=20)[0].max(),
    "short-integers": lambda: (keys.astype(np.int16) // 7).cumsum()[-1],
    "trapezoid": lambda: np.trapezoid(np.cbrt(values), keys),
}
