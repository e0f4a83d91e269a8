"""This machine's network interfaces, for the guard."""

import socket
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network

from ..wire.addresses import unwrapped

_LINK_BITS = 64  # an IPv6 link has at least that prefix, although DHCPv6 gives out single addresses


def is_offline() -> bool:
    """Tell, as Chrome does, whether no interface but loopback is up."""
    import psutil

    return not any(each.isup and "loopback" not in each.flags for each in psutil.net_if_stats().values())


def far_ones(addresses: list[str]) -> list[str]:
    """Leave out this machine's own addresses, and its IPv6 neighbours, which need no private ones.

    A firewall in front of the machine sees no connection to either.
    """
    near = _own_networks()
    return [each for each in addresses if not any(unwrapped(each) in network for network in near)]


def _own_networks() -> list[IPv4Network | IPv6Network]:
    import psutil

    networks = []
    for interface in psutil.net_if_addrs().values():
        for each in interface:
            if each.family == socket.AF_INET:
                networks.append(ip_network(each.address))
            elif each.family == socket.AF_INET6:
                bits = int(ip_address(each.netmask)).bit_count() if each.netmask else _LINK_BITS
                address = each.address.partition("%")[0]
                networks.append(ip_network((address, min(bits, _LINK_BITS)), strict=False))
    return networks
