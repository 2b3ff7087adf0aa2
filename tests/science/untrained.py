"""untrained.py NAME TIMES: repeats an operation of a kind that science/recipe/exercises.py lacks.

Compare the processor time with that of python3. Without arguments it lists the names.
"""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd

ROWS = 50_000
keys = np.arange(ROWS, dtype=np.int64) * 7919 % 10_007
values = np.sin(keys) + 2
frame = pd.DataFrame({"key": keys, "group": keys % 50, "value": values})
words = pd.Series([f" item-{key} " for key in keys.tolist()])
times = pd.Series(pd.date_range("2024-01-01", periods=ROWS, freq="17min"))
lists = pd.Series([[key, key + 1, key + 2] for key in keys[:20_000].tolist()])

OPERATIONS: dict[str, Callable[[], object]] = {
    "rolling-quantile": lambda: frame["value"].rolling(30).quantile(0.9),
    "rolling-skew": lambda: frame["value"].rolling(30).skew(),
    "group-cummin": lambda: frame.groupby("group")["value"].cummin(),
    "group-head": lambda: frame.groupby("key").head(2),
    "explode": lambda: lists.explode(),
    "iso-week": lambda: times.dt.isocalendar().week,
    "strip-title": lambda: words.str.strip().str.title(),
    "clip-round": lambda: frame.clip(1.5, 900).round(2),
    "select": lambda: np.select([values < 1.5, values < 2.5], [0, 1], 2),
    "histogram2d": lambda: np.histogram2d(values, keys, bins=20),
    "short-integers": lambda: (keys.astype(np.int16) // 7).cumsum(),
    "trapezoid": lambda: np.trapezoid(np.cbrt(values), keys),
}

if len(sys.argv) == 1:
    print(*OPERATIONS)
else:
    for _ in range(int(sys.argv[2])):
        OPERATIONS[sys.argv[1]]()
