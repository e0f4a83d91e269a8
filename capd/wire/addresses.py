"""Which addresses and hosts are public. No I/O."""

import re
import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import unquote, urlsplit

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Not every Python counts these as private. The last is Azure's service for its machines.
_ALSO_PRIVATE = [*map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "3fff::/20", "168.63.129.16/32"))]
_PRIVATE_NAME = re.compile(r"[\w-]+|localhost\.|[\w.-]+\.(?:localhost|local|internal|test)\.?", re.ASCII)


def unwrapped(text: str) -> IPv4Address | IPv6Address:
    """Read an address. One that wraps an IPv4 address counts as that one."""
    address = ip_address(text)
    if isinstance(address, IPv4Address):
        return address
    translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
    return address.ipv4_mapped or address.sixtofour or translated or address


def is_public(text: str) -> bool:
    """Tell whether an address is on the open internet."""
    address = unwrapped(text)
    if isinstance(address, IPv6Address) and (address not in _GLOBAL_UNICAST or address.teredo):
        return False
    return address.is_global and not address.is_multicast and not any(address in n for n in _ALSO_PRIVATE)


def is_spelled_private(url: str) -> bool:
    """Tell whether a URL's host is plainly not on the open internet. One that cannot be read is not."""
    try:
        host = unquote(urlsplit(url.replace("\\", "/")).hostname or "").encode("idna").decode().lower()
        if ":" in host:
            return not is_public(host)
        with suppress(OSError):  # Chrome, too, reads 0x7f.1 and 2130706433 as addresses
            return not is_public(socket.inet_ntoa(socket.inet_aton(host.removesuffix("."))))
    except ValueError:
        return False
    return _PRIVATE_NAME.fullmatch(host) is not None
