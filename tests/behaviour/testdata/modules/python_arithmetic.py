# The bytecode loop computes with unboxed numbers where it can. The operator module never does.
import itertools
import operator
import sys
import tracemalloc

EDGES = [2**bits + step for bits in (30, 31, 53, 60) for step in (-1, 0, 1)]
VALUES = [0, 1, -1, -7, 31, 62, 64, 257, *EDGES, -(2**30), 1 - 2**60, True, 0.0, -0.0, 2.5, 2.0**53, 1e308, float("nan")]
OPERATORS = dict(zip("+ - * / // % & | ^ << >> < <= == !=".split(), (
    "add sub mul truediv floordiv mod and_ or_ xor lshift rshift lt le eq ne".split()
)))  # fmt: skip


def outcome(function, *args):
    try:
        return repr(function(*args))
    except (ArithmeticError, TypeError, ValueError) as error:
        return type(error).__name__


def shapes(sign, apply):
    add, mul, sub = operator.add, operator.mul, operator.sub
    yield f"a {sign} b", apply
    yield f"[a][0] {sign} [b][0]", apply
    yield f"[a][0] {sign} b", apply
    yield f"((a * 4 {sign} b) + a) * 3", lambda a, b: mul(add(apply(mul(a, 4), b), a), 3)
    yield f"1 if -a {sign} (b - 1) else 2", lambda a, b: 1 if apply(-a, sub(b, 1)) else 2


checked = 0
for sign, name in OPERATORS.items():
    pairs = [(a, b) for a, b in itertools.product(VALUES, repeat=2) if sign != "<<" or not b > 300]
    for source, reference in shapes(sign, getattr(operator, name)):
        function = eval("lambda a, b: " + source)
        for a, b in pairs:
            if outcome(function, a, b) != outcome(reference, a, b):
                print("wrong:", source, a, b)
            checked += 1
print(checked)


def shared_numbers():
    kept, whole, real = [], 1000, 0.5
    for i in range(254, 262):
        whole += i
        real *= 2
        if i % 3 == 0:
            kept += [i, whole, real]
    for whole in range(300, 255, -1):
        pass
    return kept, whole is int("256")


print(shared_numbers())


def failing(divisor):
    total = 5000
    try:
        total = (total + 1) * 2 // divisor + 1
    except ZeroDivisionError as error:
        code = error.__traceback__.tb_frame.f_code
        return total, list(code.co_positions())[error.__traceback__.tb_lasti // 2][2:]
    return total


print([failing(divisor) for divisor in (1, 2, 3, 0)])


class Noisy:
    def __del__(self):
        print("dropped under", sys._getframe(1).f_code.co_name)


def callee(value):
    return 1


def caller():
    for _ in range(3):
        callee(Noisy())


caller()


def counting(limit):
    total = 0
    for i in range(limit):
        if i * 2 < 3:
            total = (total +
                     i)  # fmt: skip
    return total


counting(100)
lines = []


def trace(frame, event, _):
    lines.append(frame.f_lineno - counting.__code__.co_firstlineno)
    return trace


sys.settrace(trace)
counting(3)
sys.settrace(None)
print(lines)

tracemalloc.start()
numbers = [i * 1000 + 999 for i in range(20)]
print(all(tracemalloc.get_object_traceback(number) for number in numbers))
tracemalloc.stop()

for size in range(1, 20):
    same = b"x" * size
    assert (same + b"a")[:size] == same
    assert all(same[:i] + b"\x01" + b"\xff" * (size - i - 1) < same < same[:i] + b"\xf0" for i in range(size))

# A module's variables live in a dict, which may grow, lose names or be something else.
module = compile("for i in range(3):\n  x = x + i\n  y = [x]\n  del y\n  y = x\nlen = len", "module", "exec")


class Loud(dict):
    def __setitem__(self, name, value):
        super().__setitem__(name, value * 2 if name == "x" else value)


for names in {}, {f"v{i}": [] for i in range(300)}, {1: []}, Loud():
    names["x"] = 1000
    exec(module, {}, names)
    print(names["x"], names["y"], names["len"].__name__)
