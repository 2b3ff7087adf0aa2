"""Imports ordinary modules from their bytecode, and compiles a few from source."""

import importlib
import marshal
import sys
from pathlib import Path

MODULES = """
argparse ast asyncio calendar cmd concurrent.futures configparser csv dataclasses decimal difflib
dis doctest email.message email.parser fractions ftplib gettext gzip html.parser http.client
http.cookiejar http.server imaplib inspect ipaddress logging.config logging.handlers mailbox
mimetypes optparse pdb pickletools platform plistlib pprint pydoc shlex shutil smtplib sqlite3
statistics tarfile tempfile tomllib typing unittest.mock urllib.request uuid xml.dom.minidom
xml.etree.ElementTree xmlrpc.client zipfile zoneinfo
"""

before = set(sys.modules)
for _ in range(3):
    for name in MODULES.split():
        importlib.import_module(name)
    for name in sys.modules.keys() - before:
        del sys.modules[name]

for path in sorted(Path("/lib/python3.13").glob("[a-c]*.py")):
    marshal.loads(marshal.dumps(compile(path.read_bytes(), path, "exec")))
