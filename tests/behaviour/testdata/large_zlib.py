# Checks the host's share of zlib against the interpreter's own. Prints nothing if all is well.
import copy, gzip, inspect, io, random, tarfile, zipfile, zlib

own_compress, own_decompress = inspect.unwrap(zlib.compress), inspect.unwrap(zlib.decompress)
own_decompressobj = inspect.unwrap(zlib.decompressobj)
random.seed(1)
lines = [b"%d GET /item/%x ok\n" % (i, random.getrandbits(40)) * 8 for i in range(2000)]
DATA = b"".join(random.choices(lines, k=12000))
MIB = 1 << 20
assert len(DATA) > 2.5 * MIB


def pieces(data, size):
    return (data[i : i + size] for i in range(0, len(data), size))


def outcome(function, *args):
    try:
        return function(*args)
    except Exception as error:
        return type(error), str(error)


# Below a block, the bytes are zlib's however the data comes.
small = DATA[: MIB - 1]
packer = zlib.compressobj(1)
assert b"".join(map(packer.compress, pieces(small, 5000))) + packer.flush() == own_compress(small, 1)
assert zlib.compress(small, 1) == own_compress(small, 1)

packed = {wbits: zlib.compress(DATA, wbits=wbits) for wbits in (-15, 15, 31)}
own = own_compress(DATA)
assert packed[15] != own and packed[15][:2] == own[:2] and 0.9 < len(packed[15]) / len(own) < 1.04
for wbits, data in packed.items():
    assert own_decompress(data, wbits) == DATA == zlib.decompress(data + data, wbits)
    unpacker = zlib.decompressobj(wbits)
    assert unpacker.decompress(data + b"rest") == DATA
    assert unpacker.decompress(b"!") == unpacker.flush() == unpacker.unconsumed_tail == b""
    assert unpacker.eof and unpacker.unused_data == b"rest!"
    unpacker = zlib.decompressobj(wbits)
    assert unpacker.decompress(data, MIB) + unpacker.decompress(unpacker.unconsumed_tail) == DATA
    for broken in (data[:-9], data[:-1] + bytes([data[-1] ^ 1]), data[:40000] + b"\xff" * 600 + data[40600:]):
        assert outcome(zlib.decompress, broken, wbits) == outcome(own_decompress, broken, wbits)
noise = random.randbytes(2 * MIB)
assert own_decompress(zlib.compress(memoryview(noise).cast("I"), 1)) == noise
assert zlib.crc32(noise, -1) == inspect.unwrap(zlib.crc32)(noise, -1)

# Flushes and copies, on either side of a block.
for wbits, mode in ((15, zlib.Z_SYNC_FLUSH), (31, zlib.Z_FULL_FLUSH)):
    packer, out = zlib.compressobj(1, wbits=wbits), b""
    out += packer.compress(DATA[: MIB + 70000])
    assert outcome(packer.compress, "text")[0] is TypeError
    twin = copy.copy(packer)
    assert own_decompress(out + twin.compress(b"twin") + twin.flush(), wbits) == DATA[: MIB + 70000] + b"twin"
    out += packer.flush(mode)
    assert own_decompressobj(wbits).decompress(out) == DATA[: MIB + 70000]
    later = b"".join(map(packer.compress, pieces(DATA[MIB + 70000 :], 9000))) + packer.flush()
    assert own_decompress(out + later, wbits) == DATA
    assert outcome(packer.compress, DATA)[0] is zlib.error
assert own_decompressobj(-15).decompress(later) == DATA[MIB + 70000 :]


class Pipe(io.BytesIO):
    """Is not trusted to go back, so zlib alone reads it."""


def read_until_error(file):
    parts = []
    with gzip.GzipFile(fileobj=file) as reader:
        while type(part := outcome(reader.read1, 100_000)) is bytes and part:
            parts.append(part)
    return b"".join(parts), part


member = packed[31]
for data in (member + b"\0\0" + gzip.compress(b"") + member + b"junk", member[:-50000], member[:-8] + bytes(8)):
    assert read_until_error(io.BytesIO(data)) == read_until_error(Pipe(data))
data = zlib.compress(DATA, wbits=-15)[:-2] + b"\x07"
ours, theirs = (read_until_error(kind(member[:10] + data)) for kind in (io.BytesIO, Pipe))
assert ours[1] == theirs[1] and ours[1][0] is zlib.error and DATA.startswith(ours[0])

with open("data.gz", "wb") as file:
    file.write(member)
with gzip.open("data.gz") as file:
    assert file.readline() == DATA[: DATA.index(b"\n") + 1]
    file.seek(2 * MIB), file.seek(5)
    assert file.read() == DATA[5:]
readers = [gzip.open(io.BytesIO(member)) for _ in range(3)]
assert [reader.read(9) for reader in readers] == [DATA[:9]] * 3

with zipfile.ZipFile("data.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
    archive.writestr("data", DATA)
assert zipfile.ZipFile("data.zip").read("data") == DATA
with tarfile.open("data.tgz", "w|gz", compresslevel=1) as archive:
    archive.add("data.zip"), archive.add("data.gz")
assert tarfile.open("data.tgz").extractfile("data.gz").read() == member
