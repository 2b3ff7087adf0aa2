import asyncio
import os

import httpx


async def concurrently(site):
    async with httpx.AsyncClient(base_url=site, timeout=30) as client:
        print([response.text for response in await asyncio.gather(*(client.get("/meet/tasks/6") for _ in range(6)))])
        async with client.stream("GET", "/download/down/2") as response:
            lines = response.aiter_lines()
            print(await anext(lines), (await client.get("/meet/down/2")).text, [line async for line in lines])

        async def parts():
            yield b"a"
            await client.get("/meet/up/2")
            yield b"b" * 1000000

        print((await client.post("/upload/up/2", content=parts())).text, len((await client.get("/bytes/1000000")).content))
        try:
            await client.get("/hang", timeout=httpx.Timeout(30, read=0.1))
        except httpx.TimeoutException as error:
            print(type(error).__name__)
        try:
            await asyncio.wait_for(client.get("/hang"), 0.1)
        except TimeoutError:
            print("cancelled", (await client.get("/status/204")).status_code)


for site in os.environ["SITES"].split():
    with httpx.Client(base_url=site, follow_redirects=True, timeout=30) as client:
        echo = client.post("/redirect/307?to=/echo", json={"n": "ä"}).json()
        print(echo["method"], echo["body"], dict(client.cookies), len(client.get("/encoded/deflate").text))
        with client.stream("GET", "/download/down/2") as response:
            lines = response.iter_lines()
            print(next(lines), client.get("/meet/down/2").text, list(lines))
        print(client.post("/upload/alone/1", content=iter([b"a", b"b" * 1000000])).text)
        try:
            client.get("/hang", timeout=httpx.Timeout(30, read=0.1))
        except httpx.TimeoutException as error:
            print(type(error).__name__)
    asyncio.run(concurrently(site))
