"""Gives _socket Linux's numbers and its work on addresses. web.py adds what HTTP needs."""

import _socket
import errno
import ipaddress
from collections.abc import Buffer
from contextlib import suppress
from typing import NoReturn

from _ijfw import call

from . import add_constants, provide, refuse

Address = tuple[str, int] | tuple[str, int, int, int]

_HOST = "localhost"
_LOOPBACK = "127.0.0.1"
_METHODS = """
    _accept bind listen recvfrom recvfrom_into recvmsg recvmsg_into sendto
"""
_SERVICES = {
    "ftp": 21, "ssh": 22, "telnet": 23, "smtp": 25, "domain": 53, "http": 80, "pop3": 110,
    "ntp": 123, "imap2": 143, "snmp": 161, "ldap": 389, "https": 443, "submission": 587,
    "imaps": 993, "pop3s": 995, "mysql": 3306, "postgresql": 5432, "redis": 6379,
}  # fmt: skip
_HEADER_SIZE, _WORD_SIZE = 16, 8

_inet_ntop, _inet_pton, _WASI_INET = _socket.inet_ntop, _socket.inet_pton, _socket.AF_INET


class socket:
    """The base of socket.socket, for those who subclass or patch that."""

    __slots__ = ("_link",)
    proto = 0


def has_hosts() -> bool:
    """Reports whether the run allows HTTP requests to some."""
    return bool(call("http.granted"))


def note_wanted(host: object, port: object) -> None:
    """Has the host note what a run that allows none wanted to reach, for its hint."""
    call("http.connect", str(host), str(port))


def gethostname() -> str:
    """Return the current host name."""
    return _HOST


def inet_ntoa(packed: Buffer, /) -> str:
    """Convert an IP address from 32-bit packed binary format to string format."""
    if memoryview(packed).nbytes != 4:
        raise OSError("packed IP wrong length")
    return _inet_ntop(_WASI_INET, packed)


def inet_pton(family: int, address: str, /) -> bytes:
    """Convert an IP address from string format to a packed string."""
    if family == _socket.AF_INET:
        return _inet_pton(_WASI_INET, address)
    if family != _socket.AF_INET6:
        raise OSError(errno.EAFNOSUPPORT, "Address family not supported by protocol")
    if "%" not in address:
        with suppress(ValueError):
            return ipaddress.IPv6Address(address).packed
    raise OSError("illegal IP address string passed to inet_pton")


def inet_ntop(family: int, packed: bytes, /) -> str:
    """Convert a packed IP address of the given family to string format."""
    if family == _socket.AF_INET:
        return _inet_ntop(_WASI_INET, packed)
    if family != _socket.AF_INET6:
        raise ValueError(f"unknown address family {family}")
    if len(packed) != 16:
        raise ValueError("invalid length of packed IP address string")
    return str(ipaddress.IPv6Address(bytes(packed)))


def _no_resolver(name: object) -> NoReturn:
    raise _socket.gaierror(
        _socket.EAI_AGAIN, f"cannot look up {name!r}: the sandbox has no network"
    )


def _resolve(host: str | bytes, family: int) -> tuple[int, str]:
    """Returns the family and address of the hosts that need no resolver."""
    name = host if isinstance(host, str) else host.decode("latin-1")
    if name.lower() == _HOST:
        name = "::1" if family == _socket.AF_INET6 else _LOOPBACK
    with suppress(OSError):
        if family != _socket.AF_INET6 and name == name.strip():
            return _socket.AF_INET, inet_ntoa(_socket.inet_aton(name))
    with suppress(OSError):
        if family != _socket.AF_INET:
            return _socket.AF_INET6, inet_ntop(_socket.AF_INET6, inet_pton(_socket.AF_INET6, name))
    _no_resolver(name)


def getaddrinfo(
    host: str | bytes | None,
    port: str | bytes | int | None,
    family: int = 0,
    type: int = 0,
    proto: int = 0,
    flags: int = 0,
) -> list[tuple[int, int, int, str, Address]]:
    """Resolve a numeric host, or localhost, and a port.

    Where the run allows hosts, a name with a port stands for its own address:
    only the host looks it up, when it connects.
    """
    service = port.decode("latin-1") if isinstance(port, bytes) else str(port or 0)
    number = int(service) if service.isdecimal() else _SERVICES.get(service)
    if number is None:
        raise _socket.gaierror(_socket.EAI_SERVICE, "Servname not supported for ai_socktype")
    name = host.decode("latin-1") if isinstance(host, bytes) else host
    to_connect = number and not flags & (_socket.AI_PASSIVE | _socket.AI_NUMERICHOST)
    if name and to_connect and not has_hosts():
        note_wanted(name, number)
    if name is None:
        anywhere = "::" if family == _socket.AF_INET6 else "0.0.0.0"
        family, text = _resolve(anywhere if flags & _socket.AI_PASSIVE else _HOST, family)
    elif to_connect and ":" not in name and has_hosts():
        family, text = family or _socket.AF_INET, name
    else:
        family, text = _resolve(name, family)
    address: Address = (text, number) if family == _socket.AF_INET else (text, number, 0, 0)
    kinds = (
        (_socket.SOCK_STREAM, _socket.IPPROTO_TCP),
        (_socket.SOCK_DGRAM, _socket.IPPROTO_UDP),
        (_socket.SOCK_RAW, 0),
    )
    return [(family, k, p, "", address) for k, p in kinds if type in (0, k) and proto in (0, p)]


def getnameinfo(address: Address, flags: int, /) -> tuple[str, str]:
    """Get host and port for a sockaddr."""
    host, port = address[:2]
    host = _resolve(host, 0)[1] if flags & _socket.NI_NUMERICHOST else gethostbyaddr(host)[0]
    return host, str(port) if flags & _socket.NI_NUMERICSERV else getservbyport(port)


def gethostbyname(host: str, /) -> str:
    """Return the IP address for a host."""
    return _resolve(host or "0.0.0.0", _socket.AF_INET)[1]


def gethostbyname_ex(host: str, /) -> tuple[str, list[str], list[str]]:
    """Return the true host name, a list of aliases, and a list of IP addresses."""
    return host, [], [gethostbyname(host)]


def gethostbyaddr(host: str, /) -> tuple[str, list[str], list[str]]:
    """Return the true host name, a list of aliases, and a list of IP addresses."""
    address = _resolve(host, 0)[1]
    if address not in (_LOOPBACK, "::1"):
        raise _socket.herror(2, f"cannot look up {host!r}: the sandbox has no network")
    return _HOST, [], [address]


def getservbyname(name: str, _protocol: str = "", /) -> int:
    """Return a port number from a service name."""
    if name not in _SERVICES:
        raise OSError("service/proto not found: the sandbox knows only the common services")
    return _SERVICES[name]


def getservbyport(port: int, _protocol: str = "", /) -> str:
    """Return the service name from a port number."""
    for name, number in _SERVICES.items():
        if number == port:
            return name
    raise OSError("port/proto not found: the sandbox knows only the common services")


def getprotobyname(name: str, /) -> int:
    """Return the protocol number for the named protocol."""
    number: int | None = getattr(_socket, f"IPPROTO_{name.upper()}", None)
    if number is None:
        raise OSError("protocol not found")
    return number


def CMSG_LEN(length: int, /) -> int:
    """Return the length of an ancillary data item, without trailing padding."""
    return _HEADER_SIZE + length


def CMSG_SPACE(length: int, /) -> int:
    """Return the buffer size needed to receive an ancillary data item."""
    return _HEADER_SIZE + length + -length % _WORD_SIZE


def install() -> None:
    """Runs before socket is imported, which builds its enumerations from what it finds."""
    add_constants(_socket)
    refuse(socket, _METHODS, "sockets")
    refuse(_socket, "if_indextoname if_nameindex if_nametoindex sethostname socketpair", "network")
    provide(_socket, CMSG_LEN, CMSG_SPACE, getaddrinfo, gethostbyaddr, gethostbyname, socket)
    provide(_socket, gethostbyname_ex, gethostname, getnameinfo, getprotobyname, getservbyname)
    provide(_socket, getservbyport, inet_ntoa, inet_ntop, inet_pton)
    vars(_socket).update(SocketType=socket, has_ipv6=True)
