"""Globs of hosts, as `headerHosts` takes them: `[SCHEME://]HOST[:PORT]`, in which `*` is any text."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from .urls import endpoint_of

_GLOB = re.compile(r"(?:(https?)://)?([\w.*-]+|\[[\da-f:.]+\])(?::(\d+|\*))?/?")


class HostGlob(NamedTuple):
    scheme: str
    host: str
    port: str


@lru_cache(maxsize=1_024)
def read_host_glob(typed: str) -> HostGlob:
    """A bare host stands for all its ports, and a URL for its origin alone. Raises ValueError."""
    if not (parts := _GLOB.fullmatch(typed.strip().lower())):
        raise ValueError(f"{typed!r} is not HOST or HOST:PORT, such as *.example.com")
    scheme, host, port = parts.groups()
    usual_port = {"http": "80", "https": "443"}.get(scheme, "*")
    return HostGlob(scheme or "*", host.strip("[]").encode("idna").decode(), port or usual_port)


def matches_origin(typed: str, origin: str) -> bool:
    host, port = endpoint_of(origin)
    return all(map(fnmatchcase, (origin.partition(":")[0], host, str(port)), read_host_glob(typed)))
