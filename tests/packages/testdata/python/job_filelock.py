from filelock import FileLock, Timeout

with FileLock("state.lock") as lock:
    try:
        FileLock("state.lock").acquire(timeout=0.05)
    except Timeout as error:
        print(lock.is_locked, type(error).__name__)
with FileLock("state.lock", timeout=1) as lock:
    print(lock.is_locked)
