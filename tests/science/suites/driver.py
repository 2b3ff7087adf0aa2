"""driver.py FILE EVERY COUNTS [PATTERN...]: runs one file of a package's tests in the sandbox.

It runs every EVERYth test, less those that match a pattern. Stdout gets a line for each: its
outcome, then its name. The first line is "collected" and their number. Stdin has those lines from
an earlier try, and what passed then is not run again. Unless COUNTS is empty, the tests
train the translator, and that file gets the counts.
"""

import os
import sys
from fnmatch import fnmatchcase
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy.testing._private.utils
import pytest

SITE = "/lib/science/usr/lib/python3/dist-packages"


def _compares_with_an_image(item: Any) -> bool:
    return item.nodeid.startswith("matplotlib/") and "extension" in item.fixturenames


class Reporter:
    def __init__(self, every: int, patterns: list[str]) -> None:
        self.every, self.patterns = every, patterns
        self.events = os.fdopen(os.dup(1), "w", buffering=1)
        self.outcome = ""
        self.earlier = set(sys.stdin.read().splitlines())

    @pytest.hookimpl(trylast=True)  # type: ignore[untyped-decorator]
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        sample = items[:: self.every]
        listed = {i for i in sample if any(fnmatchcase(i.nodeid, p) for p in self.patterns)}
        listed |= {item for item in sample if _compares_with_an_image(item)}
        print("collected", len(sample), file=self.events)
        items.clear()
        for item in sample:
            if item in listed:
                print("listed", item.nodeid, file=self.events)
            elif f"passed {item.nodeid}" in self.earlier:
                print("passed", item.nodeid, file=self.events)
            else:
                items.append(item)

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            print("broken", report.nodeid, file=self.events)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "setup" or (self.outcome != "failed" and not report.passed):
            self.outcome = report.outcome
        if report.when == "teardown":
            print(self.outcome, report.nodeid, file=self.events)


class Trainer:
    def __init__(self, path: str) -> None:
        self.path, self.training = path, import_module("_extension.training")

    def pytest_collection_finish(self) -> None:
        self.training.start()

    def pytest_sessionfinish(self) -> None:
        self.training.save(self.path)


def main(file: str, every: str, counts: str, *patterns: str) -> None:
    reporter = Reporter(int(every), list(patterns))
    os.dup2(2, 1)
    # On wasm numpy would skip its tests of floating-point errors and of threads, which work here.
    numpy.testing.IS_WASM = numpy.testing._private.utils.IS_WASM = False
    # This package would refuse to load without the images, which the pack leaves out.
    sys.modules["matplotlib.tests"] = tests = ModuleType("matplotlib.tests")
    tests.__path__ = [f"{SITE}/matplotlib/tests"]
    options = ["-q", "--tb=short", "--assert=plain", "--capture=sys", "-p", "no:cacheprovider"]
    options += [
        "-m",
        "not slow and not xslow and not network",
        "--rootdir",
        SITE,
        "-W",
        "ignore::pytest.PytestUnknownMarkWarning",
    ]
    pytest.main([*options, f"{SITE}/{file}"], [reporter, Trainer(counts)] if counts else [reporter])


main(*sys.argv[1:])
