# SHA-256 of a 100 MB file.
import hashlib

digest = hashlib.sha256()
with open("large.log", "rb") as file:
    while chunk := file.read(1 << 20):
        digest.update(chunk)
print(digest.hexdigest())
