# Runs a project's tests, and prints those that fail and how many pass.
import contextlib
import io
import sys

sys.path.append("packages")

import pytest

reports = []


class Recorder:
    def pytest_runtest_logreport(self, report):
        if report.when == "call":
            reports.append(report)


with contextlib.redirect_stdout(io.StringIO()):
    pytest.main(["-q", "-p", "no:cacheprovider", "-c", "tested/pytest.ini", "tested"], plugins=[Recorder()])
for report in reports:
    if report.failed:
        print(report.nodeid, "failed")
print(sum(report.passed for report in reports), "passed")
