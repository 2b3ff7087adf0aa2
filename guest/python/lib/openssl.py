"""Stands in for _hashlib, the module through which hashlib and hmac reach OpenSSL.

The host computes the hashes, but their state is kept here, as bytes.
"""

import _operator
from collections.abc import Buffer, Callable
from typing import Any, NoReturn, Self

from _ijfw import call

from .unbound import Unbound

# Each algorithm's digest size and block size.
_SIZES = {
    "md5": (16, 64),
    "sha1": (20, 64),
    "sha224": (28, 64),
    "sha256": (32, 64),
    "sha384": (48, 128),
    "sha512": (64, 128),
    "sha512_224": (28, 128),
    "sha512_256": (32, 128),
    "sha3_224": (28, 144),
    "sha3_256": (32, 136),
    "sha3_384": (48, 104),
    "sha3_512": (64, 72),
    "shake_128": (0, 168),
    "shake_256": (0, 136),
    "blake2b": (64, 128),
    "blake2s": (32, 64),
    "ripemd160": (20, 64),
}
_ALIASES = {name.replace("_", ""): name for name in _SIZES} | {
    "blake2b512": "blake2b",
    "blake2s256": "blake2s",
    "rmd160": "ripemd160",
    **{f"sha2{bits}": f"sha{bits}" for bits in (224, 256, 384, 512)},
}
_PUNCTUATION = str.maketrans("", "", "-_/")

# Below this many bytes, the interpreter's own C code is cheaper than an object of ours.
_SMALL = 512
_INT_MAX = 2**31 - 1
_SCRYPT_MEMORY = 32 << 20

openssl_md_meth_names = frozenset(_SIZES)
compare_digest = _operator._compare_digest
_constructors: dict[object, str] = {}


class UnsupportedDigestmodError(ValueError):
    """The host has no such algorithm."""

    __module__ = "_hashlib"


def _canonical(name: object) -> str:
    if not isinstance(name, str):
        raise TypeError("name must be a string")
    known = name if name in _SIZES else _ALIASES.get(name.lower().translate(_PUNCTUATION))
    if known is None:
        raise UnsupportedDigestmodError(f"unsupported hash type {name}")
    return known


def _keyed(digestmod: object) -> str:
    name = _canonical(digestmod) if isinstance(digestmod, str) else _constructors.get(digestmod)
    if name is None:
        raise UnsupportedDigestmodError(f"Unsupported digestmod {digestmod!r}")
    if name.startswith("shake"):
        raise ValueError(f"{name} cannot be used with a key")
    return name


def _hashable(data: Buffer) -> Buffer:
    if isinstance(data, str):
        raise TypeError("Strings must be encoded before hashing")
    if not isinstance(data, Buffer):
        raise TypeError("object supporting the buffer API required")
    return data


def _bytes_like(data: Buffer) -> Buffer:
    if not isinstance(data, Buffer):
        raise TypeError(f"a bytes-like object is required, not {type(data).__name__!r}")
    return data


class _Progress:
    __slots__ = ("_held", "_key", "_name", "_state")

    def __init__(self, name: str, key: tuple[bytes, ...] = ()) -> None:
        self._name = name
        self._key = key
        self._state = b""
        # The host cannot save RIPEMD's state, so it gets all of the data at the end.
        self._held = bytearray() if name == "ripemd160" else None

    @property
    def name(self) -> str:
        return self._name

    @property
    def digest_size(self) -> int:
        return _SIZES[self._name][0]

    @property
    def block_size(self) -> int:
        return _SIZES[self._name][1]

    def update(self, data: Buffer, /) -> None:
        """Update this hash object's state with the provided bytes."""
        if type(data) is not bytes:
            _hashable(data)
        if self._held is None:
            self._state = call("hash.update", self._name, self._state, data, *self._key)
        else:
            self._held.extend(memoryview(data).cast("B"))

    def copy(self) -> Self:
        """Return a copy of the hash object."""
        twin = type(self)(self._name, self._key)
        twin._state = self._state
        twin._held = None if self._held is None else self._held.copy()
        return twin

    def _sum(self, size: int) -> bytearray:
        out = bytearray(size)
        call("hash.sum", self._name, out, self._state, self._held or b"", *self._key)
        return out

    def digest(self) -> bytes:
        """Return the digest value as a bytes object."""
        return bytes(self._sum(_SIZES[self._name][0]))

    def hexdigest(self) -> str:
        """Return the digest value as a string of hexadecimal digits."""
        return self._sum(_SIZES[self._name][0]).hex()

    def __repr__(self) -> str:
        return f"<{self._name} _hashlib.{type(self).__name__} object @ {id(self):#x}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"cannot pickle '_hashlib.{type(self).__name__}' object")


class HASH(_Progress):
    """A hash in progress."""

    __module__ = "_hashlib"
    __slots__ = ()


class HASHXOF(HASH):
    """A hash in progress whose digest has any length."""

    __module__ = "_hashlib"
    __slots__ = ()

    def digest(self, length: int) -> bytes:  # type: ignore[override]
        """Return the digest value as a bytes object."""
        return bytes(self._sum(_operator.index(length)))

    def hexdigest(self, length: int) -> str:  # type: ignore[override]
        """Return the digest value as a string of hexadecimal digits."""
        return self.digest(length).hex()


class HMAC(_Progress):
    """An HMAC in progress."""

    __module__ = "_hashlib"
    __slots__ = ()

    @property
    def name(self) -> str:
        """The algorithm's name."""
        return f"hmac-{self._name}"


def _start(name: str, data: Buffer, string: Buffer | None) -> HASH:
    if string is not None:
        if data != b"":
            raise TypeError("'data' and 'string' are mutually exclusive")
        data = string
    result = HASH(name) if _SIZES[name][0] else HASHXOF(name)
    if type(data) is not bytes or data:
        result.update(data)
    return result


def new(
    name: str, data: Buffer = b"", *, usedforsecurity: bool = True, string: Buffer | None = None
) -> HASH:
    """Return a new hash object using the named algorithm."""
    return _start(_canonical(name), data, string)


def _define_constructor(name: str, builtin: Callable[[bytes], Any]) -> None:
    def construct(
        data: Buffer = b"", *, usedforsecurity: bool = True, string: Buffer | None = None
    ) -> Any:
        if type(data) is bytes and 0 < len(data) < _SMALL and string is None:
            return builtin(data)
        return _start(name, data, string)

    construct.__name__ = construct.__qualname__ = f"openssl_{name}"
    globals()[construct.__name__] = unbound = Unbound(construct, "_hashlib")
    _constructors[unbound] = name


for _module in map(__import__, ("_md5", "_sha1", "_sha2", "_sha3")):
    for _name in _SIZES.keys() & vars(_module):
        _define_constructor(_name, getattr(_module, _name))


def hmac_new(key: Buffer, msg: Buffer | None = b"", digestmod: object = None) -> HMAC:
    """Return a new HMAC object."""
    if digestmod is None:
        raise TypeError("Missing required parameter 'digestmod'.")
    result = HMAC(_keyed(digestmod), (bytes(_bytes_like(key)),))
    if msg is not None:
        result.update(msg)
    return result


def hmac_digest(key: Buffer, msg: Buffer, digest: object) -> bytes:
    """Single-shot HMAC."""
    return hmac_new(key, _bytes_like(msg), digest).digest()


def _count(value: int, what: str) -> int:
    value = _operator.index(value)
    if value < 1:
        raise ValueError(f"{what} must be greater than 0.")
    if value > _INT_MAX:
        raise OverflowError(f"{what} is too great.")
    return value


def pbkdf2_hmac(
    hash_name: str, password: Buffer, salt: Buffer, iterations: int, dklen: int | None = None
) -> bytes:
    """Password based key derivation function 2 (PKCS #5 v2.0) with HMAC."""
    name = _keyed(_canonical(hash_name))
    rounds = _count(iterations, "iteration value")
    key = bytearray(_SIZES[name][0] if dklen is None else _count(dklen, "key length"))
    call("hash.pbkdf2", name, key, _bytes_like(password), _bytes_like(salt), rounds)
    return bytes(key)


def scrypt(
    password: Buffer, *, salt: Buffer, n: int, r: int, p: int, maxmem: int = 0, dklen: int = 64
) -> bytes:
    """The scrypt password-based key derivation function."""
    n, r, p = map(_operator.index, (n, r, p))
    if n < 2 or n & (n - 1):
        raise ValueError("n must be a power of 2.")
    if not 0 <= maxmem <= _INT_MAX:
        raise ValueError(f"maxmem must be positive and smaller than {_INT_MAX}")
    if not 0 < dklen <= _INT_MAX:
        raise ValueError(f"dklen must be greater than 0 and smaller than {_INT_MAX}")
    if r < 1 or p < 1 or n.bit_length() > 16 * r:
        raise ValueError("Invalid parameter combination for n, r, p, maxmem.")
    memory = 128 * r * (n + p + 2)
    if memory > (maxmem or _SCRYPT_MEMORY):
        raise ValueError("[digital envelope routines] memory limit exceeded")
    key = bytearray(dklen)
    call("hash.scrypt", key, bytearray(memory), _bytes_like(password), _bytes_like(salt), n, r, p)
    return bytes(key)


def get_fips_mode() -> int:
    """Determine the FIPS mode of operation, which is always off."""
    return 0
