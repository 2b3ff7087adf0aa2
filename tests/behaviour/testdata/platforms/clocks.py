# Short work takes some time by every clock, and a sleep is never short.
import time

for clock in time.perf_counter, time.monotonic, time.time, time.process_time:
    moved = 0
    for _ in range(20):
        before = clock()
        sum(range(5000))
        moved += clock() > before
    print(clock.__name__, moved)

short = 0
for _ in range(20):
    before = time.perf_counter_ns()
    time.sleep(0.003)
    short += time.perf_counter_ns() - before < 3_000_000
print(short)
