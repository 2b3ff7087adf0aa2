import sys

from pyflakes import api, reporter

source = "import os, re\ndef f(a):\n    b = 1\n    return f'{c}' + '%s %s' % (a,)\nre.compile('')\n"
print(api.check(source, "sample.py", reporter.Reporter(sys.stdout, sys.stdout)))
