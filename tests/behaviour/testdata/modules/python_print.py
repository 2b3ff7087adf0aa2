import io
import sys

out = sys.stdout
out.reconfigure(write_through=True)
print("plain", 1, "é€😀", "", sep="|")
print(out.write("é€😀\n"), out.write(""))
for i in range(3):
    out.write("text ")
    out.buffer.write(b"bytes\n")

# What is held back comes out before what follows.
out.reconfigure(write_through=False)
out.write("held ")
out.reconfigure(write_through=True)
print("released")

out.reconfigure(encoding="ascii", errors="backslashreplace")
print("é")
out.reconfigure(encoding="utf-8", errors="strict")
try:
    print("\ud800")
except UnicodeEncodeError as error:
    print(error.reason)

seen = []
out.reconfigure(newline="\r\n")
out.buffer.write = seen.append
print("a", "b")
del out.buffer.write
out.reconfigure(newline="\n")
out.write = seen.append
print("c", 2)
del out.write
print(seen, flush=True)


class Raw(io.FileIO):
    def write(self, data):
        return super().write(bytes(data).upper())


print("subclass", file=io.TextIOWrapper(Raw(1, "w", closefd=False), write_through=True))

for mode, close in ("w", False), ("w", True), ("r", False):
    raw = io.FileIO(1, mode, closefd=False)
    text = io.TextIOWrapper(raw, write_through=True)
    if close:
        raw.close()
    try:
        print("another wrapper", file=text)
    except ValueError as error:
        print(type(error).__name__, error)

try:
    print("nowhere", file=object())
except AttributeError as error:
    print(error)
