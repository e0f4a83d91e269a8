"""Which IP addresses are public. No I/O."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Not every Python counts these as private. The last is Azure's service for its machines.
_ALSO_PRIVATE = [*map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "3fff::/20", "168.63.129.16/32"))]


def is_public(text: str) -> bool:
    """Tell whether an address is on the open internet. One that wraps an IPv4 address counts as that one."""
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(str(inner))
        if address not in _GLOBAL_UNICAST or address.teredo:
            return False
    return address.is_global and not address.is_multicast and not any(address in n for n in _ALSO_PRIVATE)
