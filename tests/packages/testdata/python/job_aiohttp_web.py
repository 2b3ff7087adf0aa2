import asyncio
import os

import aiohttp


async def main(site):
    async with aiohttp.ClientSession(site) as session:

        async def text(path):
            async with session.get(path) as response:
                return await response.text()

        print(await asyncio.gather(*(text("/meet/tasks/4") for _ in range(4))), len(await text("/encoded/gzip")))
        async with session.post("/redirect/307?to=/echo", json={"n": 1}) as response:
            print(response.status, (await response.json())["body"])


for site in os.environ["SITES"].split():
    asyncio.run(main(site))
