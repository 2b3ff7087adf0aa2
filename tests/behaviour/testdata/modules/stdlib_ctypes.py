import ctypes
import ctypes.util
import io
import pickle
from ctypes import *


class Header(BigEndianStructure):
    _pack_ = 1
    _fields_ = [("magic", c_char * 4), ("version", c_uint8, 4), ("flags", c_uint8, 4), ("size", c_int64)]


class Record(Structure):
    _fields_ = [("tag", c_char), ("id", c_long), ("score", c_double), ("parts", c_short * 3), ("ok", c_bool)]


class Bits(Union):
    _fields_ = [("real", c_float), ("whole", c_uint32)]


header = Header()
io.BytesIO(b"RIFF\x21" + (2**40).to_bytes(8)).readinto(header)
print(header.magic, header.version, header.flags, header.size, sizeof(Header))
record = Record(b"x", -(2**40), 0.5, (1, 2, 3), True)
print(sizeof(record), alignment(Record), Record.score.offset, bytes(record).hex(), memoryview(record).format)
print(pickle.loads(pickle.dumps(record)).id, list(Record.from_buffer_copy(bytes(record)).parts), hex(Bits(1.0).whole))
print([kind(-129).value for kind in (c_byte, c_ubyte, c_short, c_ushort, c_int, c_uint, c_longlong, c_ulonglong)])
print(c_float(0.1).value, c_longdouble(0.1).value, sizeof(c_longdouble), c_wchar("é").value, c_char_p(b"a\0b").value)

numbers = (c_int * 4)(1, 2, 3, 4)
start = cast(numbers, POINTER(c_int))
start[2] = 30
pointer(c_int.from_address(addressof(numbers)))[0] = 10
print(numbers[:], cast(pointer(c_double(1)), POINTER(c_uint64)).contents.value, bool(POINTER(c_int)()))
text = create_string_buffer(b"hello", 12)
memmove(byref(text, 5), b" you", 4)
memset(text, ord("J"), 1)
print(text.value, text.raw, string_at(text, 3), wstring_at(create_unicode_buffer("größe")))
shared = bytearray(8)
c_uint32.from_buffer(shared, 4).value = 0x01020304
print(shared, cast(id(shared), py_object).value is shared)
print(CFUNCTYPE(c_double, c_int64, c_double, c_char_p, c_int)(lambda a, b, c, d: a * b + len(c) + d)(2**33, 0.5, b"abc", 1))
try:
    CDLL("libnothing.so.9")
except OSError as error:
    print(str(error).rpartition(":")[0])
print(ctypes.util.find_library("nothing"))
