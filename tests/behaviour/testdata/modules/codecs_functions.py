# The functions that stand in for built-in ones are held, copied and pickled as those are.
import copy, hashlib, pickle, zlib

for function in (zlib.compress, zlib.compressobj, zlib.crc32, zlib.decompress, zlib.decompressobj, hashlib.sha256):
    holder = type("Holder", (), {"function": function})()
    print(pickle.dumps(function, 0), pickle.loads(pickle.dumps(function)) is function)
    print(copy.deepcopy([function])[0] is function, holder.function.__name__)


class Codec:
    pack, unpack = zlib.compress, zlib.decompress


print(Codec().unpack(Codec().pack(b"text")))
