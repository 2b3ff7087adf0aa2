"""Tests of the installed package against `ijfw-wasm serve`. sdk/check.sh runs them."""

import asyncio
import importlib.util
import os
import subprocess
import sys
import threading
import time
import unittest
from unittest import mock

from ijfw_wasm import AsyncClient, Client, ComputeError, _transport

SPIN = "print('up', flush=True)\nimport time\nwhile True: time.sleep(0.01)"


class Case(unittest.TestCase):
    def refused(self, code, work, text=""):
        with self.assertRaisesRegex(ComputeError, text) as caught:
            work()
        self.assertEqual(caught.exception.code, f"COMPUTE_{code}")


class Options(Case):
    def test_mistakes_are_named(self):
        url = "http://127.0.0.1:1"
        for options, text in [
            ({"url": "127.0.0.1:1", "token": "t"}, "url must be"),
            ({"token": "t"}, "url must be"),
            ({"url": url}, "needs a token"),
            ({"url": url, "token": "a\nb"}, "needs a token"),
            ({"url": url, "token": "t", "flags": ["--overlay"]}, "the server decides"),
        ]:
            with mock.patch.dict(os.environ, clear=True), self.assertRaisesRegex(ValueError, text):
                Client(**options)
        with mock.patch.dict(sys.modules, {"websockets.sync.client": None}):
            self.refused("START_FAILED", lambda: Client(url=url, token="t").run("1"), "websockets")


@unittest.skipUnless(importlib.util.find_spec("websockets"), "needs the package websockets")
class Remote(Case):
    def setUp(self):
        command = os.environ.get("IJFW_WASM_BIN", _transport.BUNDLED)
        self.server = subprocess.Popen(
            [
                command,
                "serve",
                "--listen=127.0.0.1:0",
                "--no-log",
                "--max-sessions=2",
                "--timeout=5m",
            ],
            env={**os.environ, "IJFW_TOKEN": "key"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(self.server.communicate)
        self.addCleanup(self.server.kill)
        self.url = next(line for line in self.server.stderr if "listening on" in line).split()[-1]

    def client(self, kind=Client, token="key"):
        return kind(url=self.url, token=token, return_value=True)

    def test_runs_tools_output_and_forks(self):
        def double(n: int) -> int:
            return 2 * n

        said = []
        with mock.patch.dict(os.environ, IJFW_TOKEN="key\n"), self.client(token=None) as client:
            script = "import host; print('é' * 2_000_000); await host.double(21)"
            self.assertEqual(client.run(script, tools=[double], on_stdout=said.append).result, 42)
            self.assertEqual("".join(said), "é" * 2_000_000 + "\n")
            with client.session() as session:
                session.run("x = [1]")
                with session.fork() as copy:
                    self.assertEqual(copy.run("x.append(2); x").result, [1, 2])
                self.assertEqual(session.run("x").result, [1])
            self.refused("BAD_REQUEST", lambda: client.run("1", overlay=True), "overlay")

    def test_asyncio(self):
        async def main():
            async with self.client(AsyncClient) as client:
                runs = [client.run("n * n", inputs={"n": n}) for n in range(50)]
                return [each.result for each in await asyncio.gather(*runs)]

        self.assertEqual(asyncio.run(main()), [n * n for n in range(50)])

    def test_sessions_end_with_their_client(self):
        first, second, cancel = self.client(), self.client(), threading.Event()
        first.session().run("1")
        spinning = first.session()
        self.refused(
            "CANCELED", lambda: spinning.run(SPIN, cancel=cancel, on_stdout=lambda _: cancel.set())
        )
        self.refused("TOO_MANY_SESSIONS", lambda: second.session().run("1"))
        first.close()
        with second:
            for _ in range(600):
                try:
                    return self.assertEqual(second.session().run("1").result, 1)
                except ComputeError:
                    time.sleep(0.1)
        return self.fail("the sessions stayed open")

    def test_a_wrong_token_and_a_lost_server(self):
        self.refused("UNAUTHORIZED", lambda: self.client(token="other").run("1"), "token")
        with self.client() as client:
            session = client.session()
            self.refused(
                "CONNECTION_LOST", lambda: session.run(SPIN, on_stdout=lambda _: self.server.kill())
            )
            self.server.wait()
            self.refused("SESSION_CLOSED", lambda: session.run("1"))
            self.refused("UNAVAILABLE", lambda: client.run("1"), "cannot connect")

    def test_an_open_client_lets_its_program_end(self):
        program = f"import ijfw_wasm; c = ijfw_wasm.Client(url={self.url!r}, token='key')\n"
        program += "print(c.run('print(5)').stdout)"
        done = subprocess.run(
            [sys.executable, "-W", "error", "-c", program],
            capture_output=True,
            text=True,
            timeout=120,
        )
        self.assertEqual((done.stdout.strip(), done.stderr), ("5", ""))


if __name__ == "__main__":
    unittest.main()
