"""The globs of `headerHosts` and `allowHosts`: `[SCHEME://]HOST[:PORT]`, in which `*` is any text."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from .urls import endpoint_of, read_host

_GLOB = re.compile(r"(?:(https?)://)?([\w.*-]+|\[[\da-f:.]+\])(?::(\d+|\*))?/?")
_NUMERIC = re.compile(r"[\d.*]*\d[\d.*]*")


class HostGlob(NamedTuple):
    scheme: str
    host: str
    port: str

    def matches(self, host: str, port: int) -> bool:
        """`10.*` is for addresses: anybody can have the name `10.example.com`."""
        if _NUMERIC.fullmatch(self.host) and not _NUMERIC.fullmatch(host):
            return False
        return fnmatchcase(host, self.host) and fnmatchcase(str(port), self.port)


@lru_cache(maxsize=1_024)
def read_host_glob(typed: str) -> HostGlob:
    """A bare host stands for all its ports, and a URL for its origin alone. Raises ValueError."""
    if not (parts := _GLOB.fullmatch(typed.strip().lower())):
        raise ValueError(f"{typed!r} is not HOST or HOST:PORT, such as *.example.com")
    scheme, host, port = parts.groups()
    usual_port = {"http": "80", "https": "443"}.get(scheme, "*")
    return HostGlob(scheme or "*", host.strip("[]").encode("idna").decode(), port or usual_port)


def matches_origin(typed: str, origin: str) -> bool:
    glob = read_host_glob(typed)
    return fnmatchcase(origin.partition(":")[0], glob.scheme) and glob.matches(*endpoint_of(origin))


def read_allowed_host(typed: str) -> HostGlob:
    """Read one of `allowHosts`, which has no scheme: the guard sees none in a tunnel. Raises ValueError."""
    if "*" in typed and "/" not in typed:
        return read_host_glob(typed)
    host, port = read_host(typed)
    return HostGlob("*", host, str(port or "*"))


def is_allowed(allow_hosts: Iterable[str], endpoint: tuple[str, int]) -> bool:
    return any(read_allowed_host(typed).matches(*endpoint) for typed in allow_hosts)
