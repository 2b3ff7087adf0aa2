"""What ssl wraps a connection in. It asks the host for TLS, and then passes bytes as they are."""

import _ssl
import base64
import json
import ssl
import sys
from collections.abc import Buffer
from typing import Any

from . import web
from .standins import refuse

_START_TLS = b"\x16"
_ALWAYS = "the sandbox always verifies certificates, against its host's own authorities"


def _check(context: Any, server_side: bool) -> None:
    """Refuses a context that asks for other than what the host does.

    check_hostname is not held against it: urllib3 1 turns that off to compare the names itself.
    """
    settings = context._settings
    if server_side:
        wish = "a TLS server"
    elif context.verify_mode == ssl.CERT_NONE:
        wish = "turning verification off"
    elif "cert_chain" in settings:
        wish = "a client certificate"
    elif "capath" in settings or not _usual_authorities().issuperset(context._trusted):
        wish = "trusting the script's own certificates"
    else:
        return
    raise ssl.SSLError(ssl.SSL_ERROR_SSL, f"{wish} is not supported: {_ALWAYS}")


def _usual_authorities() -> set[str]:
    """requests and httpx name certifi's list by default, so that stands for the host's."""
    if "certifi" not in sys.modules:
        return set()
    with open(sys.modules["certifi"].where(), encoding="latin-1") as file:
        return {file.read()}


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value or ())) if isinstance(value, list | None) else value


class _Session:
    """The common part of what _ssl calls _SSLSocket."""

    server_side = session_reused = False
    session = None

    def __init__(
        self, context: Any, server_side: bool, server_hostname: str | None = None, **_: object
    ) -> None:
        _check(context, server_side)
        self.context, self.server_hostname = context, server_hostname
        self._hello = _START_TLS + (server_hostname or "").encode() + b"\n"
        self._secured = b""  # the host's description of the handshake

    def _unknown(self, *_args: object) -> None:
        return None

    cipher = compression = get_channel_binding = _unknown
    selected_alpn_protocol = shared_ciphers = shutdown = _unknown

    def version(self) -> str | None:
        return json.loads(self._secured).get("tls") if self._secured else None

    def getpeercert(self, binary_form: bool = False, /) -> Any:
        if not self._secured:
            raise ValueError("handshake not done yet")
        fields = json.loads(self._secured)
        if binary_form:
            return base64.b64decode(fields.get("der", ""))
        return {name: _tuples(fields[name]) for name in fields.keys() - {"der", "tls"}}

    def pending(self) -> int:
        return 0

    def _receive(self, size: int) -> bytes:
        raise NotImplementedError

    def read(self, size: int, buffer: Buffer | None = None, /) -> bytes | int:
        self.do_handshake()
        if buffer is None:
            return self._receive(size)
        view = memoryview(buffer).cast("B")
        data = self._receive(size if 0 < size < len(view) else len(view))
        view[: len(data)] = data
        return len(data)

    def do_handshake(self) -> None:
        raise NotImplementedError


class _OverSocket(_Session):
    def __init__(self, context: Any, sock: Any, *args: Any, **options: Any) -> None:
        super().__init__(context, *args, **options)
        self._link: web.Link = sock._link

    def do_handshake(self) -> None:
        if not self._secured:
            self._link.send(self._hello)
            self._secured = self._link.answer()

    def _receive(self, size: int) -> bytes:
        try:
            return self._link.receive(size)
        except BlockingIOError:
            raise ssl.SSLWantReadError(ssl.SSL_ERROR_WANT_READ, "nothing to read yet") from None

    def write(self, data: Buffer, /) -> int:
        self.do_handshake()
        return self._link.send(data)


class _OverBuffers(_Session):
    def __init__(self, context: Any, incoming: Any, outgoing: Any, **options: Any) -> None:
        super().__init__(context, **options)
        self._incoming, self._outgoing = incoming, outgoing

    def do_handshake(self) -> None:
        if self._secured:
            return
        self._outgoing.write(self._hello)
        self._hello = b""
        self._secured = web.outcome(self._receive(-1))

    def _receive(self, size: int) -> bytes:
        if not (self._incoming.pending or self._incoming.eof):
            raise ssl.SSLWantReadError(ssl.SSL_ERROR_WANT_READ, "nothing to read yet")
        return bytes(self._incoming.read(size))

    def write(self, data: Buffer, /) -> int:
        self.do_handshake()
        return int(self._outgoing.write(data))


def install() -> None:
    """Lets a context wrap connections."""
    refuse(_Session, "get_unverified_chain get_verified_chain", "OpenSSL")
    context: Any = _ssl._SSLContext
    context._wrap_socket = lambda *args, **options: _OverSocket(*args, **options)
    context._wrap_bio = lambda *args, **options: _OverBuffers(*args, **options)
