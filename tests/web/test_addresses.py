"""The rule as a pure function. Nothing here opens a socket."""

from ipaddress import ip_address

import pytest

from services.web.addresses import all_public

SPECIAL = """0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.127.255.255 127.0.0.1 127.9.9.9 169.254.1.1 172.16.0.1
172.31.255.255 192.0.0.9 192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.1 198.51.100.1 203.0.113.1 224.0.0.1
240.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:127.0.0.1 ::ffff:8.8.8.8 64:ff9b::10.0.0.1 64:ff9b:1::1
100::1 2001::1 2001:3::1 2001:db8::1 2002:a00:1:: 3fff::1 fc00::1 fd12::1 fe80::1
fe80::1%en0 fec0::1 ff0e::1"""


@pytest.mark.parametrize("address", SPECIAL.split())
def test_a_special_address_is_refused_alone_and_among_public_ones(address):
    assert not all_public([ip_address(address)])
    assert not all_public([ip_address("8.8.8.8"), ip_address(address)])


@pytest.mark.parametrize("address", ["8.8.8.8", "100.128.0.1", "172.32.0.1", "2606:4700::1", "2001:4860::1"])
def test_a_public_address_is_allowed(address):
    assert all_public([ip_address(address)])


def test_no_address_is_refused():
    assert not all_public([])
