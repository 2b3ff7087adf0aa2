# Generates programs that reach each fast path of our CPython, and prints a digest of all that they
# do. The expected output is the real CPython 3.13's. For other programs, give both SEED and COUNT;
# a third argument prints each program and what it did.
import random
import re
import sys
import warnings
import zlib

seed, count = map(int, sys.argv[1:3] or (1, 40))
random.seed(seed)
pick, chance = random.choice, random.random
warnings.simplefilter("ignore")

EDGES = [sign * (2**bits + step) for bits in (8, 15, 30, 31, 32, 60, 62, 63) for step in (-1, 0, 1) for sign in (1, -1)]
SMALL = [0, 1, 2, 3, 5, 7, 10, -1, -5, -6, 100, 255, 257, 1000, 65537]
ODD = ["0.0", "-0.0", "0.5", "-2.25", "1e308", "2.0**53", "nan", "True", "Whole(9)", "Real(1.5)"]
NAMES = "abcd"
PRELUDE = """
nan = float("nan")
class Whole(int):
    def __add__(self, other): return 77
class Real(float):
    def __lt__(self, other): return []
class Box:
    def __init__(self, x): self.x, self.y = x, 1000
    def get(self, n): return self.x * n
    def __del__(self): seen.append(("dropped", getattr(self, "x", None)))
def twice(n): return n + n
def choose(p, q=300):
    if p < q: return p
    return 12345
def down(n, total): return total if n <= 0 else down(n - 1, total + n)
"""


def number():
    roll = chance()
    return f"({pick(SMALL if roll < 0.65 else EDGES if roll < 0.85 else ODD)})"


def expression(depth):
    if depth == 0 or chance() < 0.15:
        return pick([number(), number(), *NAMES, "i", "box.x", "box.y", "items[i]", f"items[{pick((0, 3, -1, 12))}]"])
    x, y = expression(depth - 1), expression(depth - 1)
    if chance() < 0.75:
        return f"({x} {pick('+ + + - - * * / // % & | ^'.split())} {y})"
    shift = f"({x} {pick(('<<', '>>'))} {pick((0, 1, 7, 31, 33, 62, 64, -1, 'i'))})"
    calls = [f"twice({x})", f"choose({x}, {y})", f"choose({x})", f"box.get({x})", f"Box({x}).x", f"down(i, {x})"]
    return pick([shift, shift, f"({condition(depth - 1)})", f"({x} if {condition(0)} else {y})", *calls])


def condition(depth):
    return f"{pick(('', '', 'not '))}{expression(depth)} {pick('< <= == != > >='.split())} {expression(depth)}"


def statement():
    name, other, value = pick(NAMES), pick(NAMES), expression(pick((1, 2, 3)))
    return pick([
        f"{name} = {value}",
        f"{name} = {value}",
        f"{name} {pick('+ - * // % ^'.split())}= {value}",
        f"{name}, {other} = {value}, {name}",
        f"{name} = {other}",
        f"{pick(('box.x', 'box.y', 'items[i]'))} = {value}",
        f"if {condition(2)}: {name} = {value}",
        f"for {name} in range({pick(SMALL + EDGES)}, 2**70, {pick((1, 100, 2**29))})[:3]: seen.append({name})",
        f"for {name} in range({pick(SMALL)}, {pick(SMALL)}, {pick((9999, -9999))}): {other} += {name}",
        f"seen.append(sum([{name}, {value}, {other}]))",
        f"if i == 7: {pick(('del ' + name, 'vars(box).clear()', 'box = Box(2.5)', 'items = tuple(items)'))}",
    ])


def arithmetic():
    """Returns a loop, long enough to be specialized, in a function or at the top of a module."""
    lines = [f"{name} = {number()}" for name in NAMES]
    lines += [f"box, items = Box({number()}), [{', '.join(number() for _ in range(10))}]", "for i in range(10):"]
    for _ in range(6):
        # What is kept in seen must not change when its variable does.
        lines += ["  try:", f"    {statement()}", f"    seen.append({pick(NAMES + 'iii')})"]
        lines += ["  except Exception as error: seen.append(failure(error))"]
    lines += [f"  if not -1e40 < locals().get('{name}', nan) < 1e40: {name} = {number()}" for name in NAMES]
    lines += ["  if not -1e40 < getattr(box, 'x', 0) < 1e40: box.x = 3", "del box"]
    if chance() < 0.3:
        return PRELUDE + "\n".join(lines)
    return PRELUDE + "def main():\n  " + "\n  ".join(lines) + "\nmain()"


def text():
    alphabet = pick(("ab1 ,", "abAB019 _.,\t\n\x1c", "aB1 ,\xe9\xa0", "a1 \u0663\u20ac\U0001f600"))
    return "".join(pick(alphabet) for _ in range(pick((0, 1, 3, 7, 8, 9, 17, 40))))


def pattern(depth=1):
    parts = []
    for _ in range(pick((1, 2, 3))):
        atom = pick(r"\d \w \s \D \W \S [\w.] [\d\s] [^\w] [a-b1] [^,] . a 1 ,".split())
        if depth and chance() < 0.25:
            parts.append(f"({pattern(0)}{pick(('', '|' + pattern(0)))}){pick(('', '?'))}")
        else:
            parts.append(pick(("", "", "", r"\b", "^")) + atom + pick(("", "+", "+", "*", "?", "+?", "{2,3}", "++")))
    return "".join(parts)


def searching():
    lines = []
    for _ in range(3):
        lines += [f"p = re.compile({pattern()!a}, {pick((0, 0, re.A, re.I, re.M)):d})"]
        lines += [f"seen.append([m.regs for m in p.finditer({text()!a})])" for _ in range(4)]
    return "\n".join(lines)


def comparing():
    lines = []
    for _ in range(8):
        start = text()
        lines += [f"s, t = {start + text()[:2]!a}, {start + text()[:2]!a}"]
        lines += ["seen.append((s < t, s == t, s.encode() > t.encode(), t.startswith(s), {s: 1}.get(t)))"]
        where = f"{pick('a1,B')!a}, {pick((0, 1, 3))}, {pick((7, 8, 9, 16, 17, 25, 99))}"
        lines += [f"seen.append((('-' * {pick((0, 15, 22))} + s).find({where}), t.encode().find(b{where})))"]
    return "\n".join(lines)


def failure(error):
    place = error.__traceback__
    return type(error).__name__, list(place.tb_frame.f_code.co_positions())[place.tb_lasti // 2]


def run(source, traced):
    seen = []

    def trace(frame, event, _):
        seen.append((event, frame.f_lineno))
        return trace

    code = compile(source, "generated", "exec")
    sys.settrace(trace if traced else None)
    exec(code, {"seen": seen, "failure": failure, "re": re})
    sys.settrace(None)
    return ascii(seen)


for n in range(count):
    digests = []
    for generate in arithmetic, searching, comparing:
        source = generate()
        did = run(source, traced=generate is arithmetic and n % 8 == 7)
        digests.append(f"{zlib.crc32(did.encode()):08x}")
        if sys.argv[3:]:
            print(source, did, sep="\n")
    # These go straight into the host's buffer.
    print(n, *digests, text().replace("\n", ""), eval(number(), {"nan": 0, "Whole": int, "Real": float}), sep=pick((" ", "|")), end=";\n")
