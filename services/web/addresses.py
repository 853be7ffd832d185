"""Which addresses belong to the public internet."""

import asyncio
import socket
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

type Address = IPv4Address | IPv6Address

# All else in IPv6 is local or reserved, or wraps an IPv4 address (mapped, compatible, NAT64).
_GLOBAL_UNICAST = ip_network("2000::/3")
# Tunnels, examples and protocol assignments, parts of which Python counts as global.
_SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")))


def all_public(addresses: Sequence[Address]) -> bool:
    """A name with even one address that is not public is refused."""
    return bool(addresses) and all(
        address.is_global
        and not address.is_multicast
        and (address.version == 4 or address in _GLOBAL_UNICAST)
        and not any(address in network for network in _SPECIAL)
        for address in addresses
    )


async def resolve(host: str) -> list[Address]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))
