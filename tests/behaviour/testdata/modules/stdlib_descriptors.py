import fcntl, mmap, os, select, signal, stat, sys, tempfile, threading, time


def attempt(action):
    try:
        return action()
    except Exception as error:
        return type(error).__name__


os.chdir(tempfile.mkdtemp())

print("before", flush=True)
saved = os.dup(1)
with open("captured", "w") as file:
    os.dup2(file.fileno(), 1)
    print("hidden", flush=True)
    os.dup2(saved, 1)
os.close(saved)
print("after", repr(open("captured").read()))

first = os.open("captured", os.O_RDONLY)
second = os.dup(first)
print(os.read(first, 2), os.close(first), os.read(second, 2), attempt(lambda: os.dup(first)))

reader, writer = os.pipe()
print(select.select([reader], [writer], [], 0.01) == ([], [writer], []))
os.writev(writer, [b"a", b"b"])
print(select.select([reader], [], [], 0)[0] == [reader], os.read(reader, 9))
fcntl.fcntl(reader, fcntl.F_SETFL, fcntl.fcntl(reader, fcntl.F_GETFL) | os.O_NONBLOCK)
print(attempt(lambda: os.read(reader, 1)))
os.set_blocking(reader, True)


def produce():
    with open(writer, "w") as file:
        time.sleep(0.01)
        file.write("line\n" * 50000)


threading.Thread(target=produce).start()
with open(reader) as file:
    print(len(file.readlines()))
reader, writer = os.pipe()
os.close(reader)
print(attempt(lambda: os.write(writer, b"x")))

with open("captured") as one, open("captured") as other:
    fcntl.flock(one, fcntl.LOCK_EX)
    print(attempt(lambda: fcntl.flock(other, fcntl.LOCK_SH | fcntl.LOCK_NB)))
    one.close()
    print(attempt(lambda: fcntl.flock(other, fcntl.LOCK_EX | fcntl.LOCK_NB)))

with open("mapped", "w+b") as file:
    file.write(b"one\ntwo\nthree\n")
    file.flush()
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as view:
        print(view.find(b"two"), view.readline(), view[-6:], attempt(lambda: view.write(b"x")))
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY) as view:
        view[:3] = b"no!"
    with mmap.mmap(file.fileno(), 0) as view:
        view[4:7] = b"TWO"
        os.pwrite(file.fileno(), b"T", 8)
print(open("mapped", "rb").read())

os.umask(0o077)
open("private", "w").close()
os.mkdir("folder")
print(oct(os.umask(0o022)))
for name in "private", "folder", tempfile.mkstemp(dir=".")[1]:
    print(stat.filemode(os.stat(name).st_mode))
print(os.access("private", os.W_OK), os.access("private", os.X_OK), os.access("none", os.F_OK))
print([(top, folders, len(files)) for top, folders, files, _ in os.fwalk(".")])


def expire(*_):
    raise TimeoutError


def spin():
    while True:
        pass


signal.signal(signal.SIGALRM, expire)
for wait in spin, lambda: time.sleep(60), threading.Event().wait:
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    print(attempt(wait))
print(signal.alarm(100), signal.alarm(0))
signal.signal(signal.SIGUSR1, lambda number, _: print(signal.Signals(number).name))
os.kill(os.getpid(), signal.SIGUSR1)
signal.alarm(100)

created = os.open("no_access_mode", os.O_CREAT)
print(os.read(created, 1), attempt(lambda: os.write(created, b"x")))
