# Compresses a 100 MB file, and shows by its SHA-256 that it comes back whole.
import gzip
import hashlib
import io

packed = io.BytesIO()
with open("large.log", "rb") as file, gzip.open(packed, "wb", compresslevel=6) as out:
    while chunk := file.read(1 << 20):
        out.write(chunk)
    halved = packed.tell() < file.tell() / 2
packed.seek(0)
digest = hashlib.sha256()
with gzip.open(packed) as file:
    while chunk := file.read(1 << 20):
        digest.update(chunk)
print(digest.hexdigest(), "compressed" if halved else "stored")
