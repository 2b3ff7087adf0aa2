import errno
import io
import os
import tempfile

print(sorted((name, value) for name, value in vars(errno).items() if name.startswith("E")))
for number in range(-1, 136):
    print(number, errno.errorcode.get(number), type(OSError(number, "")).__name__, os.strerror(number))


def show(action, *args):
    try:
        action(*args)
    except OSError as error:
        print(type(error).__name__, error.errno, error)
    else:
        print("no error")


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    os.makedirs("full/inner")
    open("file", "w").close()
    show(open, "missing")
    show(open, "full")
    show(open, "file", "x")
    show(open, "n" * 300)
    show(os.listdir, "file")
    show(os.rmdir, "full")
    show(os.rename, "missing", "other")
    show(os.readlink, "file")
    show(os.close, 999)
    os.chdir("..")

reader, writer = os.pipe()
os.set_blocking(reader, False)
os.set_blocking(writer, False)
show(os.read, reader, 1)
show(os.lseek, reader, 0, 0)
buffered = open(writer, "wb", closefd=False)
show(buffered.write, bytes(20 << 20))
os.close(reader)
show(os.write, writer, b"x")
show(buffered.close)


class FailsOnce(io.RawIOBase):
    def __init__(self, number):
        self.errors = [OSError(number, "once")]

    def readable(self):
        return True

    def readinto(self, buffer):
        if self.errors:
            raise self.errors.pop()
        return 0


# Only EINTR is tried again.
for number in (4, 27):
    show(io.BufferedReader(FailsOnce(number)).read, 1)
