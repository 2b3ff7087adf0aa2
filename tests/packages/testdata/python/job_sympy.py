from sympy import Matrix, N, exp, factor, factorint, integrate, latex, oo, pi, series, sin, solve, symbols

x = symbols("x")
print(factor(x**6 - 1), solve(x**2 - 2 * x - 1), integrate(exp(-(x**2)), (x, -oo, oo)), series(sin(x), x, 0, 6))
print(Matrix([[1, 2], [3, 4]]).eigenvals(), factorint(2**64 + 1), N(pi, 40), latex(sin(x) ** 2 / x))
