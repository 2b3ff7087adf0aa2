import math

import joblib

for backend in (None, "loky", "multiprocessing", "threading"):
    print(joblib.Parallel(n_jobs=2, backend=backend)(joblib.delayed(math.factorial)(n) for n in range(15, 19)))
joblib.dump({"a": [1, 2]}, "state.gz")
print(joblib.load("state.gz"), joblib.hash([1, "two"]))
