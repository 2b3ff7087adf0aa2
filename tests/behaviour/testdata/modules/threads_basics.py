import atexit
import contextvars
import queue
import sqlite3
import threading
import time
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, as_completed, wait
from multiprocessing.dummy import Pool
from multiprocessing.pool import ThreadPool


def start(target, *args, daemon=False):
    thread = threading.Thread(target=target, args=args, daemon=daemon)
    thread.start()
    return thread


jobs, squares = queue.Queue(maxsize=2), []


def worker():
    while True:
        squares.append(jobs.get() ** 2)
        jobs.task_done()


for _ in range(3):
    start(worker, daemon=True)
for n in range(20):
    jobs.put(n)
jobs.join()
print("queue", sum(squares))

woke = []
for thread in [start(lambda d: (time.sleep(d), woke.append(d)), d) for d in (0.3, 0.01, 0.15)]:
    thread.join()
print("sleep", woke)

flag = []
threading.Timer(0.05, flag.append, [1]).start()
while not flag:
    pass
print("spin ended")

barrier, local, seen = threading.Barrier(200), threading.local(), set()


def meet(n):
    local.n = n
    barrier.wait()
    seen.add((local.n == n, threading.get_ident()))


for thread in [start(meet, n) for n in range(200)]:
    thread.join()
print("barrier", len(seen), all(same for same, _ in seen), hasattr(local, "n"))

print("timeouts", threading.Event().wait(0.01), threading.Semaphore(0).acquire(timeout=0.01))
try:
    queue.SimpleQueue().get(timeout=0.01)
except queue.Empty:
    print("empty")

release = threading.Event()
with ThreadPoolExecutor(4, thread_name_prefix="pool") as pool:
    slow, fast = pool.submit(release.wait), pool.submit(divmod, 1, 0)
    done, _ = wait([slow, fast], return_when=FIRST_COMPLETED)
    print("first", done == {fast}, type(fast.exception()).__name__)
    try:
        slow.result(timeout=0.01)
    except TimeoutError:
        release.set()
    print(sorted(f.result() for f in as_completed(pool.submit(pow, 2, n) for n in range(6))))
    print(pool.submit(lambda: threading.current_thread().name[:5]).result())
    print(pool.submit(contextvars.ContextVar("v", default="unset").get).result())
    print(type(pool.submit(sqlite3.connect(":memory:").execute, "select 1").exception()).__name__)

with ThreadPool(3) as pool:
    print(pool.map(abs, range(-3, 3)), sorted(pool.imap_unordered(len, ["a", "bc"])))
pool = Pool(2)
print(pool.starmap(pow, [(2, 3), (3, 2)]), pool.apply_async(len, ["abc"]).get(5))
pool.close()
pool.join()

threading.excepthook = lambda info: print("hook", info.exc_value)
start(int, "x").join()


def spin():
    while True:
        pass


start(spin, daemon=True)
atexit.register(print, "atexit")
start(lambda: (time.sleep(0.05), print("joined at exit")))
