# Where compiled code meets the sandbox: exceptions, longjmp, errno, flags, threads and formats.
import array
import ctypes
import io
import os
import tempfile
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import kiwisolver
import numpy as np
from lxml import etree
from matplotlib import tri
from PIL import Image


def show(name, function):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            result = function()
        except Exception as error:
            result = type(error).__name__
    print(f"{name}: {result}", *(warning.message for warning in caught))


def damaged_jpeg():
    file = io.BytesIO()
    Image.new("RGB", (20, 20)).save(file, "JPEG")
    data = bytearray(file.getvalue())
    table = data.index(b"\xff\xc4") + 5
    data[table : table + 16] = b"\xff" * 16
    Image.open(io.BytesIO(data)).load()


def xml_file():
    path = os.path.join(tempfile.mkdtemp(), "a.xml")
    etree.ElementTree(etree.fromstring("<a>é</a>")).write(path, encoding="windows-1252")
    return etree.parse(path).getroot().text


def missing_xml_file():
    try:
        etree.parse("/no/such.xml")
    except OSError as error:
        return str(error).count("/no/such.xml")


def slowly_divide(divisor):
    slowly = np.frompyfunc(lambda x: time.sleep(0.001) or x, 1, 1)
    with np.errstate(divide="raise"):
        try:
            return float((slowly(np.arange(1, 5)).astype(float) / divisor).sum())
        except FloatingPointError:
            return None


for _ in range(2):
    show("a C++ exception", lambda: kiwisolver.Solver().removeEditVariable(kiwisolver.Variable()))
    show("a longjmp in libjpeg", damaged_jpeg)
    show("a longjmp in qhull", lambda: tri.Triangulation([0, 1, 2], [0, 1, 2]).triangles)
show("every plugin of Pillow", lambda: Image.new("L", (9, 9)).save(io.BytesIO(), "TIFF"))
show("an XML file", xml_file)
show("a va_list", missing_xml_file)
show("threads", lambda: list(ThreadPoolExecutor(4).map(slowly_divide, [1, 0, 2, 0, 5])))
show("an array of longs", lambda: np.array(array.array("l", [1, 2**40])).tolist())
show("ctypes", lambda: (np.ctypeslib.as_ctypes(np.arange(3))[:], np.dtype(ctypes.c_long).name))
for kind in (np.float32, np.float64):
    big, tiny = np.full(2, np.finfo(kind).max), np.full(2, np.finfo(kind).tiny)
    with np.errstate(all="warn"):
        show("overflow", lambda: big * 2)
        show("underflow", lambda: tiny * tiny)
        show("an exact tiny result", lambda: tiny / 2 > 0)
        show("a pole", lambda: np.log(0 * big))
        show("no answer", lambda: np.sqrt(-big))
        show("a quiet NaN", lambda: big + np.nan)
        show("a cast", lambda: big.astype(np.int64).shape)
        show("a product of matrices", lambda: np.tile(big, (2, 1)) @ np.full((2, 2), kind(2)) > 0)
