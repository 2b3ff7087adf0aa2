import numpy as np
import pandas as pd

counts = pd.Series([1, 2, 0, 2])
values = np.arange(4.0)
print(np.repeat(values, counts).tolist(), np.repeat(values, counts.to_numpy()).tolist())
print(np.choose(counts.to_numpy(), [values, -values, values * 10]).tolist())
print(np.searchsorted(-values, [-2], sorter=np.array([3, 2, 1, 0], dtype=np.int64)).tolist())
print(pd.Index([1, 1, 2]).union(pd.Index([1, 3, 3])).tolist())
np.put(values, counts.to_numpy(), 9)
print(values.tolist())
try:
    np.put(values, np.array([2**32], dtype=np.int64), 7)
except (IndexError, TypeError):
    print("not wrapped around", values.tolist())
