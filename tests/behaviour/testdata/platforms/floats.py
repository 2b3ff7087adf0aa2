# Processors differ on fused multiplication, subnormals, rounding and the NaN that an invalid operation makes.
import math

inf, tiny = float("inf"), 5e-324
for nan in inf - inf, inf * 0, inf / inf:
    print(nan, f"{nan:+f}", "%g" % nan, nan == nan, max(1.0, nan), min(nan, 1.0))
a, b = 1 + 2**-30, 1 - 2**-30
print(a * b - 1, tiny / 2, tiny * 3 / 2, math.sqrt(tiny))
print([round(x) for x in (0.5, 1.5, -2.5, 2.0**53)], int(1e19), float(2**64 - 1), math.copysign(1, -0.0 + 0.0))
