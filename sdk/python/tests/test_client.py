"""Tests of the installed package. sdk/check.sh runs them."""

import asyncio
import contextvars
import dataclasses
import enum
import functools
import gc
import os
import pathlib
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Literal, Optional, TypedDict
from unittest import mock

import ijfw_wasm
from ijfw_wasm import AsyncClient, Client, ComputeError, Tool

TEN_CALLS = {
    "python": "import asyncio, host\nawait asyncio.gather(*[host.slow(i) for i in range(10)])",
    "js": "await Promise.all([...Array(10).keys()].map((i) => host.slow(i)))",
}
SPIN = "print('up', flush=True)\nimport time\nwhile True: time.sleep(0.01)"
LONG = 300_000  # a timeout that only a stop can beat
RV = {"return_value": True}
posix = unittest.skipIf(sys.platform == "win32", "needs POSIX signals and fork")


def child_of(client):
    return client._connection._transport._child


def python(program):
    command = [sys.executable, "-W", "error::ResourceWarning", "-c", program]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    return (done.stdout + done.stderr).strip()


def slow_tools():
    """Returns a plain and an async tool, whose calls end only if ten are under way at once."""
    barrier, arrived = threading.Barrier(10), []

    def plain(n: int) -> int:
        barrier.wait(20)
        time.sleep(0.2)
        return n

    async def awaited(n: int) -> int:
        arrived.append(n)
        await asyncio.sleep(0.2)
        while len(arrived) < 10:
            await asyncio.sleep(0.01)
        return n

    return plain, awaited


class Size(enum.Enum):
    SMALL = "s"
    LARGE = "l"


@dataclasses.dataclass
class Order:
    item: str
    size: Size = Size.SMALL
    extras: "list[Order]" = dataclasses.field(default_factory=list)


class Price(TypedDict):
    cents: int


class Case(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.client = cls.new_client()

    @classmethod
    def new_client(cls, **options):
        client = Client(log=False, return_value=True, **options)
        cls.addClassCleanup(client.close)
        return client

    def value(self, script, on=None, **options):
        result = (on or self.client).run(script, **options)
        self.assertTrue(result.ok, result)
        return result.result

    def refused(self, code, pattern, function, *args, **options):
        with self.assertRaisesRegex(ComputeError, pattern) as caught:
            function(*args, **options)
        self.assertEqual(caught.exception.code, "COMPUTE_" + code)

    def folder(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return pathlib.Path(folder.name)


class Runs(Case):
    def test_readme(self):
        readme = (pathlib.Path(__file__).parent.parent / "README.md").read_text()
        examples = re.findall(r"```python\n(.*?)```\s+```text\n(.*?)```", readme, re.S)
        self.assertEqual(len(examples), readme.count("```python"))
        for program, output in examples:
            self.assertEqual(python(program), output.strip())

    def test_failure_is_a_result(self):
        result = self.client.run("print('é')\n{}['k']")
        self.assertEqual((result.ok, result.stdout, result.exit_code), (False, "é\n", 1))
        self.assertEqual(result.exception.type, "KeyError")
        self.assertTrue(self.client.run("while True: pass", timeout_ms=50).timed_out)

    def test_refusals(self):
        self.refused("BAD_LANGUAGE", "ruby", self.client.run, "1", language="ruby")
        self.refused("BAD_REQUEST", "unknown field", self.client.run, "1", timeout=5)
        self.refused("BAD_REQUEST", "list", self.client.run, "1", hide=".env")

    def test_values_arrive_as_they_are(self):
        sent = [2**70, -0.5, None, {"é\u2028\n": [True]}]
        for language in "python", "js":
            self.assertEqual(self.value("x", inputs={"x": sent}, language=language), sent)
        cycle = []
        cycle.append(cycle)
        for bad in {1}, float("nan"), b"x", [{1: 2}], "\ud800", cycle, Order({1: 2}):
            self.refused("BAD_REQUEST", "as JSON", self.client.run, "x", inputs={"x": bad})

    @unittest.skipUnless(hasattr(sys, "set_int_max_str_digits"), "needs a limit on digits")
    def test_an_unreadable_value_fails_only_its_run(self):
        session = self.client.session(language="js", tools={"f": lambda n: 1})
        session.run("var kept = 1")
        for script in "10n ** 5000n", "await host.f(10n ** 5000n)":
            self.refused("BAD_VALUE", "digits", session.run, script)
        self.assertEqual(self.value("kept", session), 1)

    def test_files_and_large_messages(self):
        files = {"a.bin": bytes(range(256)) * 20_000, "d/b.txt": "€" * 500_000}
        script = "import shutil; shutil.copy('a.bin', 'c'); shutil.copy('d/b.txt', 'e')"
        made = self.client.run(script, files=files, return_files=True).files
        self.assertTrue(made == {"c": files["a.bin"], "e": files["d/b.txt"].encode()})
        self.refused("BAD_REQUEST", "64 MiB", self.client.run, "1", stdin="x" * (65 << 20))

    def test_grants_and_defaults(self):
        project = self.folder()
        for name in "abc":
            (project / name).touch()
        client = self.new_client(project_root=project, hide=["a"], env={"A": "1"})
        script = "import os; [os.listdir('/project'), os.environ['A'] + os.environ['B']]"
        self.assertEqual(self.value(script, client, hide=["b"], env={"B": "2"}), [["c"], "12"])
        write = "open('/project/new', 'w').close()"
        self.assertFalse(client.run(write).ok)
        self.assertEqual(
            client.run(write, overlay=True).changes, [{"path": "new", "kind": "added"}]
        )
        self.assertFalse((project / "new").exists())
        self.value(write, client, allowed_paths=[project])
        self.assertTrue((project / "new").exists())

    def test_every_option_is_a_field_of_the_protocol(self):
        with self.assertRaises(ComputeError) as caught:
            self.client.run("1", nonsense=1)
        fields = re.sub("[A-Z]", lambda m: "_" + m[0].lower(), str(caught.exception))
        theirs = set(fields.split("the fields are ")[1].split(", "))
        managed = {"id", "script", "session", "close_session", "fork_from", "stream"}
        ours = set(ijfw_wasm.Options.__annotations__) - {"on_stdout", "on_stderr"}
        self.assertEqual(ours, theirs - managed)

    def test_output_arrives_early_and_cancel_stops(self):
        client, stop = self.new_client(jobs=1, timeout_ms=LONG), threading.Event()
        options = {"cancel": stop, "on_stdout": lambda _: stop.set()}
        self.refused("CANCELED", "cancel", client.run, SPIN, **options)
        self.assertRaises(ZeroDivisionError, client.run, SPIN, on_stdout=lambda _: 1 / 0)
        errors = []
        client.run("console.error('é')", language="js", on_stderr=errors.append)
        self.assertEqual("".join(errors), "é\n")

    def test_threads_share_a_client(self):
        with ThreadPoolExecutor(40) as pool:
            results = pool.map(lambda n: self.value(str(n)), range(200))
        self.assertEqual(list(results), list(range(200)))

    def test_the_shared_client_follows_the_folder(self):
        folder = self.folder()
        (folder / "here").touch()
        ijfw_wasm.run("1")
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder)
        self.assertEqual(self.value("import os; os.listdir('/project')", ijfw_wasm, **RV), ["here"])


class Tools(Case):
    def call(self, tool, call, language="python"):
        prefix = "import host\n" if language == "python" else ""
        result = self.client.run(
            f"{prefix}await host.f{call}", tools={"f": tool}, language=language
        )
        return result.exception.message if result.exception else result.result

    def test_ten_calls_overlap(self):
        for language, script in TEN_CALLS.items():
            for tool in slow_tools():
                result = self.value(script, language=language, tools={"slow": tool})
                self.assertEqual(result, list(range(10)))

    def test_position_or_keyword(self):
        def quote(item: str, count: int = 1):
            return [item, count]

        for call in "('tea', 2)", "('tea', count=2)", "(count=2, item='tea')":
            self.assertEqual(self.call(quote, call), ["tea", 2])
        for call in "('tea', 2)", "('tea', {count: 2})", "({item: 'tea', count: 2})":
            self.assertEqual(self.call(quote, call, "js"), ["tea", 2])
        self.assertIn("'item'", self.call(quote, "(itme='tea')"))
        self.assertIn("count: expected integer, not '2'", self.call(quote, "('tea', '2')"))

        def save(record: dict):
            return record

        self.assertEqual(self.call(save, "({'a': 1})"), {"a": 1})
        self.assertEqual(self.call(save, "(record={'a': 1})"), {"a": 1})
        self.assertEqual(self.call(lambda *a, **k: [a, k], "(1, b=2)"), [[1], {"b": 2}])

    def test_a_script_cannot_undo_a_partial(self):
        def read(name: str, user: str):
            return [name, user]

        self.assertEqual(self.call(functools.partial(read, user="me"), "('a')"), ["a", "me"])
        self.assertIn("'user'", self.call(functools.partial(read, user="me"), "('a', user='you')"))

    def test_annotations_describe_and_convert(self):
        def price(
            order: Order,
            note: Annotated[Optional[str], "for the cook"] = None,
            pay: Literal["cash", "card"] = "cash",
        ) -> Price:
            """Prices an order."""
            return {"cents": 9 if order.size is Size.LARGE else 5}

        self.assertEqual(self.call(price, "({'item': 'tea', 'size': 'l'})"), {"cents": 9})
        self.assertIn("one of ['s', 'l']", self.call(price, "(order={'item': 'tea', 'size': 1})"))
        shown = self.client.run("import host; help(host.price)", tools=[price]).stdout
        for part in "Prices an order.", "for the cook", 'Literal["cash", "card"]', '"cents": int':
            self.assertIn(part, shown)
        plain = {"item": "a", "size": "s", "extras": []}
        self.assertEqual(self.call(lambda: Order("a"), "()"), plain)

        def load(path: pathlib.Path): ...

        self.assertRaisesRegex(TypeError, "path of load.*Path", Tool, load)
        self.assertRaisesRegex(ValueError, "two tools", self.client.run, "1", tools=[price, price])

    def test_failures_reach_the_script(self):
        async def broken():
            raise KeyError("k")

        self.assertEqual(self.call(broken, "()"), "host.f: KeyError: 'k'")
        self.assertIn("SystemExit", self.call(lambda: sys.exit(1), "()"))
        self.assertIn("type set", self.call(lambda: {1}, "()"))

    def test_a_tool_that_is_not_awaited_or_waits_long(self):
        tools = [Tool(lambda: time.sleep(1.5) or 7, name="ask", awaited=False, wait_ms=60_000)]
        self.assertEqual(self.value("host.ask()", tools=tools, language="js", timeout_ms=1000), 7)

    def test_a_tool_sees_the_callers_context(self):
        user = contextvars.ContextVar("user")
        user.set("me")

        async def awaited():
            return user.get()

        self.assertEqual([self.call(f, "()") for f in (awaited, lambda: user.get())], ["me"] * 2)

    def test_a_tool_runs_a_script_with_every_job_busy(self):
        def down(n: int):
            script = "n && await host.down(n - 1) + 1"
            result = client.run(script, inputs={"n": n})
            return result.result if result.ok else sys.exit(result.exception.message)

        client = self.new_client(jobs=1, language="js", tools=[down])
        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(down, [7] * 2)), [7] * 2)
        self.assertRaisesRegex(SystemExit, "8 deep", down, 8)


class Sessions(Case):
    def test_state_fork_and_close(self):
        client = self.new_client(max_sessions=2, hide=["x"])
        with client.session(memory_bytes=1 << 28, tools={"one": lambda: 1}) as first:
            self.assertEqual(first.run("x = [1]; open('f', 'w').close(); x").value, "[1]")
            with first.fork() as second:
                script = "import host, os; x.append(await host.one()); [x, os.listdir()]"
                self.assertEqual(self.value(script, second), [[1, 1], ["f"]])
                self.refused("TOO_MANY_SESSIONS", "2 sessions", first.fork)
            self.assertTrue(first.run("x = 0\nwhile True: pass", timeout_ms=50).rolled_back)
            self.assertEqual(self.value("x", first.fork()), [1])
        self.refused("SESSION_CLOSED", "closed", first.run, "x")
        self.refused("SESSION_CLOSED", "closed", first.fork)
        self.assertEqual(self.value("1", client.session().fork()), 1)

    def test_tools_of_one_call_do_not_stay(self):
        with self.client.session() as session:
            self.assertEqual(self.value("import host; dir(host)", session, tools=[len]), ["len"])
            self.assertEqual(self.value("dir(host)", session), [])

    def test_a_tool_cannot_wait_for_its_own_session(self):
        with self.client.session(language="js") as one, self.client.session() as other:
            tools = {"own": lambda: one.run("1").value, "other": lambda: other.run("1").value}
            self.assertEqual(self.value("await host.other()", one, tools=tools), "1")
            self.assertIn("waiting for it", one.run("await host.own()", tools=tools).stderr)


class Child(Case):
    def test_death_fails_runs_and_sessions_and_is_not_final(self):
        client = self.new_client()
        session = client.session()
        session.run("x = 1")
        kill = {"on_stdout": lambda _: child_of(client).kill()}
        self.refused("CHILD_EXITED", "before it answered", client.run, SPIN, **kill)
        self.assertEqual(self.value("1", client), 1)
        self.refused("SESSION_CLOSED", "gone", session.run, "x")
        session.close()

    def test_a_bad_start_says_why(self):
        self.refused("CHILD_EXITED", "125(?s:.*)--nope", self.new_client(flags=["--nope"]).run, "1")
        self.refused("CHILD_EXITED", "answers nothing", self.new_client(flags=["--help"]).run, "1")
        with mock.patch.dict(os.environ, IJFW_WASM_BIN=str(self.folder() / "absent")):
            self.refused("START_FAILED", "absent.*IJFW_WASM_BIN", self.new_client().run, "1")

    @posix
    def test_unknown_fields_and_events_are_passed_over(self):
        server = self.folder() / "server"
        server.write_text(
            "#!/bin/sh\nread -r line; id=${line%%,*}\n"
            """echo "$id"',"event":"new"}'; echo "$id"',"stdout":"hi","novel":1}'; read -r line"""
        )
        server.chmod(0o755)
        result = self.new_client(command=server).run("1")
        self.assertEqual((result.stdout, result.raw["novel"]), ("hi", 1))

    def test_close_stops_scripts(self):
        client = self.new_client(timeout_ms=LONG)
        self.refused(
            "CLIENT_CLOSED", "closed", client.run, SPIN, on_stdout=lambda _: client.close()
        )
        self.assertEqual(child_of(client).returncode, 0)
        self.refused("CLIENT_CLOSED", "closed", client.run, "1")

    def test_a_forgotten_client_ends_its_child(self):
        client = Client(log=False)
        client.run("1")
        child = child_of(client)
        del client
        gc.collect()
        self.assertEqual(child.wait(20), 0)

    @posix
    def test_a_script_ends_with_the_program(self):
        program = f"""
import ijfw_wasm, threading
client, up = ijfw_wasm.Client(timeout_ms={LONG}, on_stdout=lambda _: up.set()), threading.Event()
threading.excepthook = lambda _: None
threading.Thread(target=client.run, args=[{SPIN!r}], daemon=True).start()
up.wait()
print(client._connection._transport._child.pid)
"""
        self.assertRaises(ProcessLookupError, os.kill, int(python(program)), 0)

    @posix
    def test_ctrl_c_stops_the_script_and_keeps_the_session(self):
        program = f"""
import ijfw_wasm, os, signal
os.setsid()
signal.signal(signal.SIGINT, signal.default_int_handler)
session = ijfw_wasm.Client(timeout_ms={LONG}).session()
session.run("x = 1")
try:
    session.run("x = 2; " + {SPIN!r}, on_stdout=lambda _: os.killpg(0, {signal.SIGINT:d}))
except KeyboardInterrupt:
    print(session.run("x").value)
"""
        self.assertEqual(python(program), "1")

    @posix
    def test_a_forked_process_gets_a_child_of_its_own(self):
        program = """
import ijfw_wasm, os, sys, warnings
warnings.simplefilter("ignore", DeprecationWarning)
async def f(): return 2
client = ijfw_wasm.Client(tools=[f])
session = client.session()
session.run("import host; x = await host.f()")
if os.fork() == 0:
    print(client.run("import host; print(await host.f())").stdout, end="")
    try:
        session.run("x")
    except ijfw_wasm.ComputeError as error:
        sys.exit(print(error.code))
os.wait()
print(session.run("x").value)
"""
        self.assertEqual(python(program), "2\nCOMPUTE_SESSION_CLOSED\n2")


class Asyncio(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self):
        asyncio.get_running_loop().set_debug(False)
        self.client = AsyncClient(log=False, return_value=True, jobs=2, timeout_ms=LONG)
        self.addAsyncCleanup(self.client.close)

    async def test_ten_calls_overlap(self):
        for language, script in TEN_CALLS.items():
            for tool in slow_tools():
                options = {"language": language, "tools": {"slow": tool}, **RV}
                result = await ijfw_wasm.run_async(script, **options)
                self.assertEqual(result.result, list(range(10)))

    async def test_thousands_of_runs_whose_tools_run_scripts(self):
        async def double(n: int) -> int:
            return (await self.client.run(f"{n} * 2")).result

        options = {"language": "js", "tools": [Tool(double, awaited=False)], "return_value": False}
        runs = [self.client.run(f"console.log(host.double({n}))", **options) for n in range(2000)]
        doubled = [int(result.stdout) for result in await asyncio.gather(*runs)]
        self.assertEqual(doubled, list(range(0, 4000, 2)))

    async def test_cancelling_stops_scripts_and_their_tools(self):
        started, ended = asyncio.Queue(), asyncio.Queue()

        async def forever():
            try:
                started.put_nowait(asyncio.get_running_loop())
                await asyncio.Event().wait()
            finally:
                ended.put_nowait(None)

        script = "import host; await host.forever()"
        tasks = [asyncio.create_task(self.client.run(script, tools=[forever])) for _ in range(3)]
        for _ in range(2):
            self.assertIs(await started.get(), asyncio.get_running_loop())
        for task in tasks:
            task.cancel()
        for _ in range(2):
            await ended.get()
        self.assertEqual((await asyncio.wait_for(self.client.run("1"), 60)).result, 1)
        self.assertTrue(started.empty())

    async def test_a_session_keeps_the_order_and_awaits_listeners(self):
        heard = []

        async def listen(text):
            await asyncio.sleep(0)
            heard.append(text)

        async with self.client.session(on_stdout=listen) as session:
            runs = [session.run("x = []"), *(session.run(f"x += [{n}]") for n in range(20))]
            *_, copy = await asyncio.gather(*runs, session.fork())
        await copy.run("print(x)")
        self.assertEqual("".join(heard), f"{list(range(20))}\n")


if __name__ == "__main__":
    unittest.main()
