# Processes are threads here, and must give the answers that forked ones give.
import concurrent.futures as futures
import contextlib
import io
import itertools
import multiprocessing as mp
import os
import queue
import random
import signal
import sqlite3
import sys
import threading
import time
from multiprocessing import connection, shared_memory

calls, seen, tags, db = 0, [], {"a"}, None


def outcome(function, *args):
    try:
        return function(*args)
    except Exception as error:
        return type(error).__name__


def finished(target, *args):
    child = mp.Process(target=target, args=args)
    child.start()
    child.join()
    return child.exitcode


def simulate(seed):
    random.seed(seed)
    time.sleep(0.002)
    first = random.gauss()
    time.sleep(0.002)
    return round(first + random.gauss() + random.random(), 6)


def connect(factor):
    global db
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    db = sqlite3.connect(":memory:")
    db.create_function("scaled", 1, lambda n: n * factor)


def query(n):
    with contextlib.redirect_stdout(io.StringIO()) as text:
        time.sleep(0.001)
        print(db.execute("select scaled(?)", (n,)).fetchone()[0], end="")
    return text.getvalue()


def meddle(rows, out):
    global calls
    calls += 1
    os.environ["MEDDLED"] = "yes"
    seen.append(1)
    tags.update(range(20))
    rows[0]["n"] = 99
    out.put((calls, seen, len(tags), rows, mp.current_process().name, os.getppid() == mp.parent_process().pid, os.getpid()))


def echo(pipe, other):
    other.close()
    with contextlib.suppress(EOFError):
        while True:
            pipe.send(pipe.recv() * 2)


def add(total, numbers, barrier):
    barrier.wait()
    for _ in range(20):
        with total.get_lock():
            value = total.value
            time.sleep(0)
            total.value = value + 2**33
    numbers[barrier.wait()] = 1.5


def record(table, lock, n):
    with lock:
        table["sum"] = table.get("sum", 0) + n


def drain(jobs):
    while True:
        jobs.get()
        jobs.task_done()


def spin():
    while True:
        pass


def fill(name):
    block = shared_memory.SharedMemory(name)
    block.buf[:2] = b"ok"
    block.close()


def nest(out):
    threading.Thread(target=lambda: (time.sleep(0.01), out.put("thread"))).start()
    with mp.Pool(1) as pool:
        out.put(pool.apply(abs, (-4,)))


class Worker(mp.Process):
    result = None

    def run(self):
        self.result = 1
        sys.exit(3)


random.seed(7)
with mp.Pool(3) as pool:
    print(pool.map(simulate, range(5)), pool.starmap(pow, [(2, 3), (3, 2)]), sorted(pool.imap_unordered(abs, [-1, -2])))
    print(outcome(pool.map, int, ["x"]), outcome(pool.map, lambda n: n, [1]), outcome(pool.apply_async(time.sleep, (60,)).get, 0.01))
with mp.Pool(2, connect, (10,), maxtasksperchild=2) as pool:
    print(pool.map(query, range(6), 1), db, random.random())
with mp.Pool(1, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
    print(next(pool.imap(len, itertools.repeat("x" * 9000))))

with futures.ProcessPoolExecutor(2) as pool:
    print(list(pool.map(simulate, range(3), chunksize=2)), outcome(pool.submit(int, "x").result), outcome(pool.submit(lambda: 1).result))
with futures.ProcessPoolExecutor(1) as pool:
    print(outcome(pool.submit(mp.Lock().acquire).result), outcome(pool.submit(os._exit, 1).result))

out, rows = mp.Queue(), [{"n": 1}]
child = mp.Process(target=meddle, args=(rows, out), name="meddler")
child.start()
*report, pid = out.get()
child.join()
print(report, pid == child.pid != os.getpid(), calls, seen, tags, rows, os.getenv("MEDDLED"))
print(finished(nest, out), sorted(map(str, [out.get(), out.get()])), outcome(out.get, True, 0.01), outcome(mp.Queue(1).get_nowait))
worker = Worker()
worker.start()
print(connection.wait([worker.sentinel]) == [worker.sentinel], worker.join(), worker.exitcode, worker.result, finished(os._exit, 7))

signal.signal(signal.SIGUSR1, lambda *_: seen.append("signalled"))
print(finished(os.kill, os.getpid(), signal.SIGUSR1), seen)

ours, theirs = mp.Pipe()
child = mp.Process(target=echo, args=(theirs, ours))
child.start()
theirs.close()
ours.send([1])
print(ours.recv(), ours.poll(), ours.close(), child.join(), child.exitcode, outcome(ours.recv))

total, numbers, barrier = mp.Value("l"), mp.Array("d", 2), mp.Barrier(2)
children = [mp.Process(target=add, args=(total, numbers, barrier)) for _ in range(2)]
for step in ("start", "join"):
    for child in children:
        getattr(child, step)()
print(total.value, numbers[:])

with mp.Manager() as manager, mp.Pool(2) as pool:
    table, lock = manager.dict(), manager.Lock()
    pool.starmap(record, [(table, lock, n) for n in range(4)])
    print(dict(table), manager.list([2, 1]).pop(), outcome(manager.Queue().get_nowait))

jobs = mp.JoinableQueue(2)
mp.Process(target=drain, args=(jobs,), daemon=True).start()
for n in range(5):
    jobs.put(n)
print(jobs.join(), outcome(mp.Lock().release), mp.Semaphore(0).acquire(timeout=0.01), mp.Event().wait(0))

for target, args, stop in ((spin, (), "terminate"), (time.sleep, (60,), "kill"), (queue.Queue().get, (), "terminate")):
    child = mp.Process(target=target, args=args)
    child.start()
    child.join(0.01)
    print(child.is_alive(), getattr(child, stop)(), child.join(), child.exitcode)

block = shared_memory.SharedMemory(create=True, size=4)
print(finished(fill, block.name), bytes(block.buf), block.close(), block.unlink(), outcome(shared_memory.SharedMemory, block.name))
left_running = mp.Manager().list([1])
print(left_running[0], mp.get_all_start_methods())
