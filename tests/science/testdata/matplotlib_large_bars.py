import warnings

import matplotlib.pyplot as plt

warnings.simplefilter("error")
print(plt.bar(["a", "b"], [3 * 10**9, 1])[0].get_height())
print(plt.bar(["a"], [2 * 10**9], bottom=[2 * 10**9])[0].get_bbox().y1)
print(plt.figure().gca().barh(["a"], [2 * 10**9], left=[2 * 10**9])[0].get_bbox().x1)
