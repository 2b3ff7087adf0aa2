import contextlib
import io
import os
import re
import sys

import pytest

project = os.environ["IJFW_PROJECT_ROOT"]
if sys.platform != "wasi":  # which finds src by itself
    sys.path.append(f"{project}/src")
os.chdir(project)
for options in (["--cache-clear"], ["--last-failed"], ["-p", "no:cacheprovider", "-k", "capture"]):
    with contextlib.redirect_stdout(io.StringIO()) as report:
        code = pytest.main(["-q", "-rA", "--tb=short", "--doctest-modules", "suite", "src", *options])
    print(code, re.sub(r" in [\d.]+s.*", "", report.getvalue()))
