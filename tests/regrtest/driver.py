"""Runs one module of CPython's regression suite, inside the sandbox.

Usage: driver.py MODULE [SKIPPED_PATTERN...]

Events go to stdout as they happen, so that a crash loses none: a NUL, a kind,
a space, and the rest of the line.
"""

import fnmatch
import importlib
import os
import sys
import traceback
import unittest
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, NoReturn

# Modules that skip themselves whole for a helper that few of their tests use.
WORTH_LOADING = {"test.test_bytes", "test.test_types"}

_write = os.write  # some tests replace it


def report(kind: str, detail: object) -> None:
    """Sends one event to the host."""
    _write(1, f"\0{kind} {detail}\n".encode(errors="replace"))


def missing_helper(error: BaseException | None) -> str | None:
    """Names the module that error is about, if it is venv or a C module of test helpers."""
    if isinstance(error, unittest.SkipTest):
        error = error.__context__
    if isinstance(error, ModuleNotFoundError) and str(error.name).startswith(("_test", "venv")):
        return error.name
    return None


class Result(unittest.TestResult):
    """Reports one outcome for each test, however many subtests it has."""

    def startTest(self, test: unittest.TestCase) -> None:
        super().startTest(test)
        report("start", test.id())

    def stopTest(self, test: unittest.TestCase) -> None:
        super().stopTest(test)
        skipped = any(which is test for which, _ in self.skipped)
        report("failed" if self.drain() else "skipped" if skipped else "passed", test.id())

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        super().addSkip(test, reason)
        if not isinstance(test, unittest.TestCase):  # setUpClass or setUpModule
            report("skipped-group", test.id().partition("(")[2].rstrip(")"))

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        if helper := missing_helper(err[1]):
            self.addSkip(test, f"{helper} is not built")
        else:
            super().addError(test, err)

    def drain(self) -> bool:
        """Prints and forgets the failures so far, and reports whether there were any."""
        problems = self.errors + self.failures + [(t, "passed") for t in self.unexpectedSuccesses]
        for test, text in problems:
            _write(2, f"=== {test}\n{text[-2000:]}\n".encode(errors="replace"))
        self.errors, self.failures, self.unexpectedSuccesses, self.skipped = [], [], [], []
        return bool(problems)


def flatten(suite: Any) -> Iterator[unittest.TestCase]:
    """Yields the tests in a suite of suites."""
    for item in suite:
        yield from flatten(item) if isinstance(item, unittest.TestSuite) else [item]


class Absent(ModuleType):
    """Stands for venv or a C module of test helpers, and skips each test that calls it."""

    def __getattr__(self, name: str) -> Callable[..., NoReturn]:
        if name.startswith("__"):
            raise AttributeError(name)

        def skip(*_args: object, **_options: object) -> NoReturn:
            raise unittest.SkipTest(f"{self.__name__} is not built")

        return skip


def load(name: str) -> ModuleType:
    """Imports a test module, even one that insists on helpers which few of its tests use."""
    try:
        return importlib.import_module(name)
    except (ModuleNotFoundError, unittest.SkipTest) as error:
        helper = missing_helper(error)
        if not helper or (isinstance(error, unittest.SkipTest) and name not in WORTH_LOADING):
            raise
        sys.modules[helper] = Absent(helper)
        return load(name)


def main(name: str, *skipped: str) -> None:
    """Loads the module and runs what the patterns leave."""
    sys.dont_write_bytecode = False  # every module needs these, and they are slow to compile
    support: Any = importlib.import_module("test.support")
    for helper in ("os", "import", "script", "threading", "warnings"):
        importlib.import_module(f"test.support.{helper}_helper")
    sys.dont_write_bytecode = True
    support.use_resources, support.verbose = [], 0  # the defaults of "python -m test"
    # The suite asks a C helper, and without it skips whole modules.
    support.has_no_debug_ranges = lambda: not any(at[2] for at in main.__code__.co_positions())
    if name in ("test_argparse", "test_optparse"):  # one test of each starts a tool
        sys.modules["test.test_tools"] = tools = Absent("test.test_tools")
        vars(tools)["toolsdir"] = "/absent"
    try:
        module = load(f"test.{name}")
    except unittest.SkipTest as reason:
        traceback.print_exc()
        report("skipped-module", reason)
        return
    suite = unittest.TestSuite()
    for test in flatten(unittest.defaultTestLoader.loadTestsFromModule(module)):
        if any(fnmatch.fnmatchcase(test.id(), pattern) for pattern in skipped):
            report("listed", test.id())
        else:
            report("found", test.id())
            suite.addTest(test)
    result = Result()
    suite.run(result)
    result.drain()
    report("end", name)


if __name__ == "__main__":
    main(*sys.argv[1:])
