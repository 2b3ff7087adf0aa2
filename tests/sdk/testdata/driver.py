"""For each line [language, script, count], prints the microseconds of that many runs."""

import asyncio
import json
import sys
import time

import ijfw_wasm


async def main(awaited):
    client = (ijfw_wasm.AsyncClient if awaited else ijfw_wasm.Client)(log=False)
    for line in sys.stdin:
        language, script, count = json.loads(line)
        times = []
        for _ in range(count):
            start = time.perf_counter()
            result = client.run(script, language=language)
            result = await result if awaited else result
            times.append((time.perf_counter() - start) * 1e6)
            assert result.stdout == "42\n", result
        print(json.dumps(times), flush=True)


asyncio.run(main("asyncio" in sys.argv))
