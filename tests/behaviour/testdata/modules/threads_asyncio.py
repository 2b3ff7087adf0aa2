import asyncio
import signal
import threading
import time


async def after(delay, value):
    await asyncio.sleep(delay)
    return value


async def fail():
    raise ValueError("bad")


async def main():
    print(await asyncio.gather(after(0.02, 1), after(0, 2), fail(), return_exceptions=True))
    print([await f for f in asyncio.as_completed([after(0.1, "b"), after(0.01, "a")])])
    try:
        async with asyncio.TaskGroup() as group:
            slow = group.create_task(after(60, 0))
            group.create_task(fail())
    except* ValueError as errors:
        print(errors.exceptions, slow.cancelled())
    try:
        async with asyncio.timeout(0.01):
            await asyncio.Event().wait()
    except TimeoutError:
        print("timed out")

    items = asyncio.Queue(1)
    producer = asyncio.gather(*(items.put(n) for n in range(3)))
    print([await items.get() for _ in range(3)], await producer)

    loop = asyncio.get_running_loop()
    print(await asyncio.gather(asyncio.to_thread(time.sleep, 0.02), loop.run_in_executor(None, len, "ab")))
    woken = loop.create_future()
    threading.Timer(0.01, loop.call_soon_threadsafe, [woken.set_result, "woken"]).start()
    print(await woken)

    signalled = asyncio.Event()
    loop.add_signal_handler(signal.SIGTERM, signalled.set)
    signal.raise_signal(signal.SIGTERM)
    print(await signalled.wait(), loop.remove_signal_handler(signal.SIGTERM))


asyncio.run(main())

background = asyncio.new_event_loop()
threading.Thread(target=background.run_forever, daemon=True).start()
print(asyncio.run_coroutine_threadsafe(after(0.01, "background"), background).result())
