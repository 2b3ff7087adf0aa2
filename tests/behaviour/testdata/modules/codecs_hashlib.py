import array
import hashlib
import hmac
import io

big = bytes(range(256)) * 999
for name in sorted(hashlib.algorithms_guaranteed) + ["sha512_256", "SHA512-224", "SHA-256", "ripemd160"]:
    h = hashlib.new(name, b"abc")
    twin = h.copy()
    h.update(big)
    h.update(array.array("i", [1, 2]))
    size = (20,) if name.startswith("shake") else ()
    print(h.name, h.digest_size, h.block_size, h.hexdigest(*size), twin.digest(*size).hex())
for data in (b"", b"small", big, memoryview(big)[5:9], bytearray(b"x")):
    h = hashlib.sha256(data, usedforsecurity=False)
    h.update(b"!")
    print(h.name, h.hexdigest())


class Holder:
    algorithm = hashlib.md5


print(Holder().algorithm(b"x").hexdigest(), hashlib.sha1.__name__)
print(hashlib.file_digest(io.BufferedReader(io.BytesIO(big)), "sha1").hexdigest())
for mod in ("sha256", hashlib.sha3_256, hashlib.blake2b, "ripemd160", lambda d=b"": hashlib.md5(d)):
    for key in (b"", b"k" * 200):
        mac = hmac.new(key, b"a", mod)
        mac.copy().update(b"other")
        mac.update(big)
        print(mac.name, mac.digest_size, mac.hexdigest(), hmac.digest(key, b"m", mod).hex())
print(hmac.compare_digest("a", "a"), hmac.compare_digest(b"a", b"b"))
print(hashlib.pbkdf2_hmac("sha512", b"pw", b"salt", 1000, dklen=70).hex())
print(hashlib.scrypt(b"pw", salt=b"NaCl", n=1024, r=8, p=2).hex())
for bad in (
    lambda: hashlib.md5("text"),
    lambda: hashlib.md5().update(5),
    lambda: hashlib.new("nope"),
    lambda: hmac.new(b"k", b"m", "nope"),
    lambda: hashlib.pbkdf2_hmac("sha1", "pw", b"", 1),
    lambda: hashlib.pbkdf2_hmac("sha1", b"pw", b"", 0),
    lambda: hashlib.scrypt(b"", salt=b"", n=3, r=1, p=1),
):
    try:
        bad()
    except (TypeError, ValueError) as error:
        print(type(error).__name__, error)
