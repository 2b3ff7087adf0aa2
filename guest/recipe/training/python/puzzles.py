"""Ordinary computing: searches, tables, simulations and objects."""

import asyncio
import bisect
import contextlib
import functools
import heapq
import itertools
import math
import random
from collections import deque
from collections.abc import Iterator
from fractions import Fraction

Cell = tuple[int, int]
random.seed(2)


def around(x: int, y: int) -> Iterator[Cell]:
    """Yields a cell's neighbours."""
    for dx, dy in ((0, 1), (1, 0), (0, -1), (-1, 0)):
        yield x + dx, y + dy


def routes() -> None:
    """Floods a map, and finds the cheapest ways across it."""
    cost = {(x, y): random.randrange(1, 10) for x in range(90) for y in range(90)}
    best, queue = {(0, 0): 0}, [(0, (0, 0))]
    while queue:
        spent, cell = heapq.heappop(queue)
        for step in around(*cell):
            if step in cost and spent + cost[step] < best.get(step, 1 << 20):
                best[step] = spent + cost[step]
                heapq.heappush(queue, (best[step], step))
    seen, edge = {(0, 0)}, deque([(0, 0)])
    while edge:
        fresh = [
            step for step in around(*edge.popleft()) if step not in seen and cost.get(step, 9) < 9
        ]
        seen.update(fresh)
        edge.extend(fresh)


def tables() -> None:
    """Fills in an edit distance, a knapsack and a matrix product."""
    a, b = ("".join(random.choices("acgt", k=220)) for _ in range(2))
    row = list(range(len(b) + 1))
    for i, letter in enumerate(a, 1):
        above, row = row, [i] + [0] * len(b)
        for j in range(1, len(b) + 1):
            row[j] = min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (letter != b[j - 1]))
    worth = [0] * 1500
    for size in range(20, 100):
        for room in range(len(worth) - 1, size, -1):
            if worth[room - size] + size * size % 97 > worth[room]:
                worth[room] = worth[room - size] + size * size % 97
    m = [[random.random() for _ in range(40)] for _ in range(40)]
    columns = list(zip(*m, strict=True))
    print(max([sum(x * y for x, y in zip(r, c, strict=True)) for c in columns] for r in m))


def queens(size: int, placed: list[int]) -> int:
    """Counts the ways to finish the board."""
    if len(placed) == size:
        return 1
    free = (
        c
        for c in range(size)
        if all(abs(c - p) not in (0, len(placed) - r) for r, p in enumerate(placed))
    )
    return sum(queens(size, [*placed, column]) for column in free)


@functools.cache
def partitions(n: int, largest: int) -> int:
    """Counts the ways to write n as a sum."""
    if n <= 0 or largest == 0:
        return int(n == 0)
    return partitions(n - largest, largest) + partitions(n, largest - 1)


def gcd(a: int, b: int) -> int:
    """Is Euclid's."""
    return a if b == 0 else gcd(b, a % b)


def numbers() -> None:
    """Works with small, wide and huge integers, and with floats."""
    check, bits = 1, 0
    for n in range(1, 25_000):
        check = (check * 31 + n) % 1_000_000_007
        bits ^= (check << 5 | n >> 2) & 0xFFFFFFFF
        bits += gcd(n, 360) + n // 7
    angle, speed, time = 1.0, 0.0, 0.0
    while time < 50.0:
        speed -= (9.81 * math.sin(angle) + 0.1 * speed * abs(speed)) * 0.001
        angle += speed / 1000
        time += 0.001 + math.sqrt(angle**2) * 1e-9
    print(bits, angle, partitions(150, 150), sum(Fraction(1, n) for n in range(1, 500)))
    ranks = sorted(random.random() for _ in range(15_000))
    ids = sorted(random.sample(range(10**6), 15_000))
    print(
        sum(bisect.bisect(ranks, n / 10**6) for n in ids),
        sum(map(len, itertools.permutations(range(7)))),
    )


class Node:
    """A search tree."""

    def __init__(self, key: int) -> None:
        self.key = key
        self.left: Node | None = None
        self.right: Node | None = None

    def insert(self, key: int) -> None:
        """Adds a key."""
        if key < self.key:
            if self.left is None:
                self.left = Node(key)
            else:
                self.left.insert(key)
        elif self.right is None:
            self.right = Node(key)
        else:
            self.right.insert(key)

    def __iter__(self) -> Iterator[int]:
        yield from self.left or ()
        yield self.key
        yield from self.right or ()


class Point:
    """A value with operators."""

    __slots__ = ("x", "y")

    def __init__(self, x: float, y: float) -> None:
        self.x, self.y = x, y

    def __add__(self, other: "Point") -> "Point":
        return type(self)(self.x + other.x, self.y + other.y)

    @property
    def length(self) -> float:
        """Is the distance from the origin."""
        return math.hypot(self.x, self.y)


class Fenced(Point):
    """A point that cannot go far."""

    def __init__(self, x: float, y: float = 0.0) -> None:
        super().__init__(x, y)
        if self.length > 5:
            raise ValueError(f"too far: {x}")


async def walk() -> Point:
    """Takes random steps, and lets others take theirs."""
    at: Point = Fenced(0.0)
    for n in range(1000):
        with contextlib.suppress(ValueError):
            at += Point(x=random.uniform(-1, 1), y=random.uniform(-1, 1))
        if n % 20 == 0:
            await asyncio.sleep(0)
    return at


async def objects() -> None:
    """Grows a tree, and runs some walks at once."""
    tree = Node(5000)
    for key in random.sample(range(10_000), 6000):
        tree.insert(key)
    print(sum(tree), len(await asyncio.gather(*(walk() for _ in range(8)))))


for job in (routes, tables, numbers):
    job()
print(queens(7, []))
asyncio.run(objects())
