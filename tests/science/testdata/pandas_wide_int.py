import io

import numpy as np
import pandas as pd

for values in [3_000_000_000], [3e9], ["3000000000"]:
    print(pd.Series(values).astype(int).tolist(), pd.Index(values).astype("int").tolist())
print(pd.Series(pd.to_datetime(["2040-01-01"])).astype(int).tolist())
print(pd.read_csv(io.StringIO("id\n3000000000\n"), dtype={"id": int})["id"].tolist())
print((pd.DataFrame({"cents": [2_000_000]}, dtype=int) ** 2)["cents"].tolist())

large = pd.Series([2_000_000_000] * 2, dtype="int32")
for total in large.cumsum(), large.cumprod(), large.astype("Int32").cumsum(), (large > 0).cumsum():
    print(total.tolist(), total.dtype)
print(large.prod(), large.astype("Int32").sum(), large.astype("Int32").prod(), large.cummax().dtype)
print(((large > 0) * 2_000_000_000 * 3).tolist(), ((large > 0) / 2).tolist())
wide = pd.Series([3_000_000_000, 1])
print(wide.to_numpy(int).tolist(), wide.to_frame().to_numpy(int).tolist())
print(pd.Series([1700000000000.0, None]).convert_dtypes().dtype)
print(np.where(wide > 1, 5_000_000_000, 1).tolist(), np.select([wide > 1], [5_000_000_000]).tolist())
print(np.where(wide > 1, 5_000_000_000, np.float32(1)).dtype, np.where(wide > 1)[0].tolist())
months = pd.Series(pd.to_datetime(["2024-02-01", "2023-01-01", "2024-07-01"])).dt.month
quarters = pd.DataFrame({"q": (months - 1) // 3 + 1})
print(quarters.merge(quarters)["q"].tolist())
