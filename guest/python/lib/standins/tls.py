"""The module _ssl, under the standard ssl. A context keeps its settings, for web_tls.py."""

import os
import warnings
from collections.abc import Buffer
from types import ModuleType
from typing import Any, Self

from . import new_class, provide, refuse

Path = str | bytes | os.PathLike[str]

_CERT_NONE, _CERT_REQUIRED = 0, 2
_TLS, _CLIENT, _SERVER = 2, 16, 17
_OLD_PROTOCOLS = {_TLS: "TLS", 3: "TLSv1", 4: "TLSv1_1", 5: "TLSv1_2"}
_VERSIONS = (-2, -1, 0x300, 0x301, 0x302, 0x303, 0x304)
_ERRORS = "SSLEOFError SSLSyscallError SSLWantReadError SSLWantWriteError SSLZeroReturnError"
_FEATURES = "ALPN ECDH PSK SNI TLS_UNIQUE TLSv1 TLSv1_1 TLSv1_2 TLSv1_3"
_STATISTICS = """
    number connect connect_good connect_renegotiate accept accept_good accept_renegotiate hits
    misses timeouts cache_full
"""
# The objects that ssl itself looks up.
_PURPOSES = (
    (129, "serverAuth", "TLS Web Server Authentication", "1.3.6.1.5.5.7.3.1"),
    (130, "clientAuth", "TLS Web Client Authentication", "1.3.6.1.5.5.7.3.2"),
)


class SSLError(OSError):
    """An error occurred in the SSL implementation."""

    library = reason = None

    def __str__(self) -> str:
        return self.strerror if isinstance(self.strerror, str) else str(self.args)


class _Setting:
    """An attribute that ssl's subclass reaches through super(), as it would one written in C."""

    def __init__(self, default: object, allowed: tuple[int, ...] = ()) -> None:
        self._default, self._allowed = default, allowed

    def __set_name__(self, _owner: type, name: str) -> None:
        self._name = name

    def __get__(self, context: "_SSLContext | None", _owner: type) -> Any:
        return self if context is None else context._settings.get(self._name, self._default)

    def __set__(self, context: "_SSLContext", value: Any) -> None:
        if self._allowed and value not in self._allowed:
            raise ValueError(f"Unsupported protocol version {value:#x}")
        context._settings[self._name] = value


class _SSLContext:
    """What a script has asked for is in _settings, and the certificates it adds in _trusted."""

    _settings: dict[str, Any]
    _trusted: list[str | bytes]

    _host_flags = _Setting(4)
    _msg_callback = _Setting(None)
    keylog_filename = _Setting(None)
    maximum_version = _Setting(-1, _VERSIONS)
    minimum_version = _Setting(0x303, _VERSIONS)
    num_tickets = _Setting(2)
    options = _Setting(0x82520050)
    post_handshake_auth = _Setting(False)
    protocol = _Setting(_TLS)
    security_level = _Setting(2)
    sni_callback = _Setting(None)
    verify_flags = _Setting(0x8000)

    def __new__(cls, protocol: int, /) -> Self:
        if protocol in _OLD_PROTOCOLS:
            message = f"ssl.PROTOCOL_{_OLD_PROTOCOLS[protocol]} is deprecated"
            warnings.warn(message, DeprecationWarning, stacklevel=3)
        elif protocol not in (_CLIENT, _SERVER):
            raise ValueError(f"invalid or unsupported protocol version {protocol}")
        self = super().__new__(cls)
        client = protocol == _CLIENT
        mode = _CERT_REQUIRED if client else _CERT_NONE
        self._settings = {"protocol": protocol, "check_hostname": client, "verify_mode": mode}
        self._trusted = []
        return self

    @property
    def check_hostname(self) -> bool:
        return bool(self._settings["check_hostname"])

    @check_hostname.setter
    def check_hostname(self, wanted: bool) -> None:
        if wanted and self._settings["verify_mode"] == _CERT_NONE:
            self._settings["verify_mode"] = _CERT_REQUIRED
        self._settings["check_hostname"] = wanted

    @property
    def verify_mode(self) -> int:
        return int(self._settings["verify_mode"])

    @verify_mode.setter
    def verify_mode(self, mode: int) -> None:
        if mode == _CERT_NONE and self.check_hostname:
            raise ValueError("Cannot set verify_mode to CERT_NONE when check_hostname is enabled.")
        if mode not in range(_CERT_REQUIRED + 1):
            raise ValueError("invalid value for verify_mode")
        self._settings["verify_mode"] = mode

    def load_verify_locations(
        self, cafile: Path | None = None, capath: Path | None = None, cadata: Any = None
    ) -> None:
        if cafile is None and capath is None and cadata is None:
            raise TypeError("cafile, capath and cadata cannot be all omitted")
        if cadata is not None:
            if isinstance(cadata, str) and "-----BEGIN" not in cadata:
                raise SSLError(0, "no start line: cadata does not contain a certificate")
            self._trusted.append(cadata if isinstance(cadata, str) else bytes(cadata))
        if cafile is not None:
            self._trusted.append(_read_pem(cafile))
        if capath is not None:
            self._settings["capath"] = capath

    def load_cert_chain(
        self, certfile: Path, keyfile: Path | None = None, password: object = None
    ) -> None:
        self._settings["cert_chain"] = (_read_pem(certfile), _read_pem(keyfile or certfile))

    def load_dh_params(self, path: Path, /) -> None:
        self._settings["dh_params"] = _read_pem(path)

    def set_default_verify_paths(self) -> None:
        self._settings["default_paths"] = True

    def set_ciphers(self, ciphers: str, /) -> None:
        self._settings["ciphers"] = ciphers

    def set_ecdh_curve(self, name: str, /) -> None:
        self._settings["ecdh_curve"] = name

    def _set_alpn_protocols(self, protocols: Buffer, /) -> None:
        self._settings["alpn"] = bytes(protocols)

    def session_stats(self) -> dict[str, int]:
        return dict.fromkeys(_STATISTICS.split(), 0)


def _read_pem(path: Path) -> str:
    with open(os.fspath(path), encoding="latin-1") as file:
        text = file.read()
    if "-----BEGIN" not in text:
        raise SSLError(0, f"no certificate or key found in {os.fsdecode(path)}")
    return text


class MemoryBIO:
    """A buffer between a script and the protocol."""

    def __init__(self) -> None:
        self._data = bytearray()
        self._ended = False

    @property
    def pending(self) -> int:
        return len(self._data)

    @property
    def eof(self) -> bool:
        return self._ended and not self._data

    def read(self, size: int = -1, /) -> bytes:
        taken = bytes(self._data if size < 0 else self._data[:size])
        del self._data[: len(taken)]
        return taken

    def write(self, data: Buffer, /) -> int:
        if self._ended:
            raise SSLError(0, "cannot write() after write_eof()")
        view = memoryview(data)
        self._data += view.tobytes()
        return view.nbytes

    def write_eof(self) -> None:
        self._ended = True


def txt2obj(txt: str, name: bool = False) -> tuple[int, str, str, str]:
    """Lookup NID, short name, long name and OID of an ASN1_OBJECT."""
    return _purpose(txt, slice(1 if name else 3, None))


def nid2obj(nid: int, /) -> tuple[int, str, str, str]:
    """Lookup NID, short name, long name and OID of an ASN1_OBJECT by NID."""
    return _purpose(nid, slice(1))


def _purpose(key: object, fields: slice) -> tuple[int, str, str, str]:
    for purpose in _PURPOSES:
        if key in [*purpose][fields]:
            return purpose
    raise ValueError(f"unknown object {key!r}: the sandbox knows only serverAuth and clientAuth")


def RAND_bytes(count: int, /) -> bytes:
    """Generate n cryptographically strong pseudo-random bytes."""
    return os.urandom(count)


def RAND_status() -> bool:
    """Returns True: the generator is the host's, which needs no seed."""
    return True


def RAND_add(_data: str | Buffer, _entropy: float, /) -> None:
    """Does nothing: the generator is the host's, which needs no seed."""


def get_default_verify_paths() -> tuple[str, str, str, str]:
    """Return search paths and environment vars that are used to find default CAs."""
    return "SSL_CERT_FILE", "/usr/lib/ssl/cert.pem", "SSL_CERT_DIR", "/usr/lib/ssl/certs"


def fill(module: ModuleType) -> None:
    """Fills _ssl."""
    provide(module, _SSLContext, MemoryBIO, SSLError, get_default_verify_paths, nid2obj, txt2obj)
    provide(module, RAND_add, RAND_bytes, RAND_status)
    errors = [new_class(module, name, SSLError) for name in _ERRORS.split()]
    errors.append(new_class(module, "SSLCertVerificationError", SSLError, ValueError))
    for error in (SSLError, *errors):
        error.__module__ = "ssl"
    for name in ("_SSLSocket", "Certificate", "SSLSession"):
        new_class(module, name)
    refuse(_SSLContext, "cert_store_stats get_ca_certs get_ciphers", "OpenSSL")
    refuse(_SSLContext, "set_psk_client_callback set_psk_server_callback", "OpenSSL")
    vars(module).update({f"HAS_{name}": True for name in _FEATURES.split()})
    vars(module).update(
        HAS_NPN=False,
        HAS_SSLv2=False,
        HAS_SSLv3=False,
        # The release whose constants these are. urllib3 will not load without this form.
        OPENSSL_VERSION="OpenSSL 3.5.0 (a stand-in)",
        OPENSSL_VERSION_INFO=(3, 5, 0, 0, 0),
        OPENSSL_VERSION_NUMBER=0x30500000,
        _OPENSSL_API_VERSION=(3, 5, 0, 0, 0),
        _DEFAULT_CIPHERS="@SECLEVEL=2:ECDH+AESGCM:ECDH+CHACHA20:ECDH+AES:DHE+AES:!aNULL:!eNULL",
    )
