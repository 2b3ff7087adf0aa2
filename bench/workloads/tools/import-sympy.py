# Imports a large package, and uses it once.
import sys

sys.path.append("packages")

import sympy

x = sympy.Symbol("x")
print(sympy.expand((x + 1) ** 2))
