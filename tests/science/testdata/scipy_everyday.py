import numpy as np
import pandas as pd
from scipy import fft, integrate, interpolate, linalg, optimize, signal, sparse, spatial, stats


def show(name, *values):
    print(name, *(f"{value:.6g}" for value in np.hstack(values)))


x = np.linspace(0, 4, 40)
y = 3 * np.exp(-0.7 * x) + np.cos(17 * x) / 50
show("t-test", *stats.ttest_ind(y[:20], y[20:]))
show("chi-square", *stats.chi2_contingency([[12, 5], [7, 9]])[:2])
show("quantiles", stats.norm.ppf(0.975), stats.t.ppf(0.975, 9), stats.beta.ppf(0.3, 2, 5))
show("kendall", pd.Series(x).corr(pd.Series(y), method="kendall"))
show("fit", optimize.curve_fit(lambda x, a, b: a * np.exp(-b * x), x, y)[0].round(4))
show("plan", optimize.linprog([-3, -2], [[1, 1], [2, 1]], [4, 6]).x)
show("area", integrate.quad(np.sin, 0, 2)[0])
show("spline", interpolate.CubicSpline(x, y)(1.234))
show("peaks", signal.find_peaks(np.sin(5 * x))[0])
show("spectrum", abs(fft.rfft(np.tile(y, (64, 1)), workers=4)[0, :2]))
show("exponential", linalg.expm(np.array([[0.0, 1], [-1, 0]]))[0])
matrix = sparse.diags([1.0, -3, 1], [-1, 0, 1], (4, 4), "csc")
show("sparse", sparse.linalg.spsolve(matrix, np.ones(4)))
show("hull", spatial.ConvexHull(np.stack([x, y], 1)).volume)
try:
    optimize.fsolve(lambda _: 1 / 0, [1.0])
except ZeroDivisionError:
    print("an error passes through compiled code")
