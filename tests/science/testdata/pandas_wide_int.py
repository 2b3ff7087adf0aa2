import io

import pandas as pd

for values in [3_000_000_000], [3e9], ["3000000000"]:
    print(pd.Series(values).astype(int).tolist(), pd.Index(values).astype("int").tolist())
print(pd.Series(pd.to_datetime(["2040-01-01"])).astype(int).tolist())
print(pd.read_csv(io.StringIO("id\n3000000000\n"), dtype={"id": int})["id"].tolist())
print((pd.DataFrame({"cents": [2_000_000]}, dtype=int) ** 2)["cents"].tolist())
