import bz2
import decimal
import hashlib
import lzma
import os
import sys
import time
import unicodedata
import zlib
from xml.etree import ElementTree

import _ijfw

for name in sys.builtin_module_names:
    __import__(name)
for codec in (bz2, lzma, zlib):
    assert codec.decompress(codec.compress(b"abc" * 999)) == b"abc" * 999
assert hashlib.sha256(b"abc").hexdigest().startswith("ba7816bf")
assert str(decimal.Decimal("0.1") + decimal.Decimal("0.2")) == "0.3"
assert unicodedata.name("é") == "LATIN SMALL LETTER E WITH ACUTE"
assert "日本".encode("shift_jis") == b"\x93\xfa\x96{"
assert ElementTree.fromstring("<a b='c'/>").get("b") == "c"
assert abs(os.times().user - time.process_time()) < 60

assert _ijfw.call("run.cwd") == b"/scratch"
try:
    _ijfw.call("no.such.service", 1, b"", "")
except _ijfw.HostError as error:
    assert "no.such.service" in str(error)
    print("ok")
