# Wherever a script can see C's long, it has the 64 bits that it has on Linux.
import array
import ctypes
import datetime
import math
import pickle
import struct


def outcome(function, *args):
    try:
        return function(*args)
    except (OverflowError, ValueError, struct.error) as error:
        return f"{type(error).__name__}: {error}"


cents = [0.01] * 1000
for big in (2**31 - 1, 2**31, -(2**31) - 1, 2**40, 2**63 - 1, 2**63):
    print(sum([big, big, *cents]), sum(cents, big), sum([0.1, big, *cents, -big]), sum([big, 1, True]))
    print(math.sumprod([big, 3, *cents], [2, 5, *cents]), math.sumprod([70000, big, *cents], [70000, 1, *cents]))
    print(math.prod([big, big, 0.1]), math.prod([0.1, big, 3]))

print([struct.calcsize(f) for f in ("l", "L", "bl", "il", "<l", "=L", ">bl")], struct.pack("bl", 1, -(2**40)).hex())
for code in "bhiIlL":
    for number in (-1, 2**31, 2**32, 2**63, 2**64):
        print(code, outcome(array.array, code, [number]), outcome(struct.pack, code, number))

longs = array.array("l", [2**40, -5])
view = memoryview(longs)
view[1] = -(2**50)
print(longs, longs.itemsize, view.format, view.tolist(), view[::-1][0], longs < array.array("l", [2**41]))
print(pickle.loads(pickle.dumps(longs)), pickle.dumps(longs, 3).hex())
print(memoryview(bytes(range(16))).cast("L").tolist(), view == array.array("l", [2**41, -(2**50)]), view == longs)
print(ctypes.sizeof(ctypes.c_long), ctypes.c_long(2**40 + 1).value, ctypes.c_ulong(-1).value, ctypes.c_int64 is ctypes.c_long)
print(outcome(datetime.date, 2**31, 1, 1), outcome(datetime.date, 2**63, 1, 1))
