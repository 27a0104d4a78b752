"""Which hosts may be called, and through which proxy."""

import os
import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.request import getproxies_environment

from yarl import URL

from catalog.clients.errors import CallError
from catalog.translation import gettext as _

Address = IPv4Address | IPv6Address

_METADATA_NAMES = {"metadata.google.internal", "metadata.goog"}
_METADATA_NETWORKS = [
    ip_network("100.100.100.200"),  # Alibaba Cloud
    ip_network("168.63.129.16"),  # Azure
    ip_network("192.0.0.192"),  # Oracle Cloud
    ip_network("fd00:ec2::/32"),  # AWS
    ip_network("fd20:ce::254"),  # Google Cloud
]
_NAT64 = ip_network("64:ff9b::/96")


class HostList:
    """Host names, *.domains and CIDR ranges."""

    def __init__(self, entries: Iterable[str]) -> None:
        self.names = set()
        self.networks = []
        for entry in filter(None, map(str.strip, entries)):
            try:
                self.networks.append(ip_network(entry.strip("[]"), strict=False))
            except ValueError:
                self.names.add(_plain_name(entry))
        self.domains = tuple(name[1:] for name in self.names if name.startswith("*"))

    def __bool__(self) -> bool:
        return bool(self.names or self.networks)

    def covers(self, host: str, addresses: list[Address]) -> bool:
        name = _plain_name(host)
        if name in self.names or name.endswith(self.domains):
            return True
        inside = (any(address in network for network in self.networks) for address in addresses)
        return bool(addresses) and all(inside)


class Targets:
    """The environment's rules for outbound calls, read once."""

    def __init__(self) -> None:
        self.allowed = HostList(os.environ.get("EVALSITE_ALLOWED_TARGETS", "").split(","))
        settings = getproxies_environment()
        self.proxies = {
            scheme: URL(proxy if "://" in proxy else f"http://{proxy}")
            for scheme, proxy in settings.items()
            if scheme in ("http", "https")
        }
        self.proxy_hosts = {proxy.raw_host for proxy in self.proxies.values()}
        # In NO_PROXY a name stands for its subdomains too.
        names = [name.strip().lstrip(".") for name in settings.get("no", "").split(",")]
        subdomains = [f"*.{name}" for name in names if name]
        self.direct = HostList([*names, *subdomains, "localhost", "127.0.0.0/8", "::1"])

    def proxy_for(self, url: URL) -> URL | None:
        host = url.raw_host or ""
        direct = self.direct.covers(host, literal_addresses(host))
        if direct or self.direct.covers(f"{host}:{url.port}", []):
            return None
        return self.proxies.get(url.scheme)

    def check(self, host: str, addresses: list[Address]) -> None:
        if _plain_name(host) in _METADATA_NAMES or any(map(_is_forbidden, addresses)):
            message = _(
                "%(host)s is a link-local or cloud metadata address, which is never called."
            )
            raise CallError(message % {"host": host})
        if self.allowed and not self.allowed.covers(host, addresses):
            message = _(
                "%(host)s is not an allowed target. "
                "Ask an administrator to add it to EVALSITE_ALLOWED_TARGETS."
            )
            raise CallError(message % {"host": host})


def literal_addresses(host: str) -> list[Address]:
    """The address that `host` spells, in any notation; nothing if it is a name."""
    with suppress(OSError):
        return [IPv4Address(socket.inet_aton(host.rstrip(".")))]
    with suppress(ValueError):
        address = IPv6Address(host)
        return [address.ipv4_mapped or address]
    return []


def _is_forbidden(address: Address) -> bool:
    if address in _NAT64:
        address = ip_address(address.packed[-4:])
    return address.is_link_local or any(address in network for network in _METADATA_NETWORKS)


def _plain_name(host: str) -> str:
    return host.lower().rstrip(".")
