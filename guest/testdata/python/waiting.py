"""A wait for a pipe lets other threads and asyncio's timers run."""

import asyncio
import os
import select
import selectors
import threading
import time


def later(fd):
    threading.Thread(target=lambda: (time.sleep(0.01), os.write(fd, b"x"))).start()


reader, writer = os.pipe()
assert select.select([reader], [writer], [], 0.001) == ([], [writer], [])
later(writer)
assert select.select([reader], [], []) == ([reader], [], [])
assert os.read(reader, 9) == b"x"

with selectors.DefaultSelector() as selector:
    selector.register(reader, selectors.EVENT_READ)
    later(writer)
    assert selector.select(0) == []
    assert [key.fd for key, _ in selector.select(60)] == [reader]
    os.read(reader, 9)


async def main():
    loop = asyncio.get_running_loop()
    stream = asyncio.StreamReader()
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(stream), open(reader, "rb"))
    loop.call_later(0.01, os.write, writer, b"timer\n")
    assert await stream.readline() == b"timer\n"
    assert await asyncio.to_thread(lambda: 7) == 7
    later(writer)
    assert await stream.read(1) == b"x"
    os.close(writer)
    assert await stream.read() == b""


asyncio.run(main())
print("ok")
