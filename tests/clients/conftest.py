import os
import socket
from dataclasses import dataclass, field

import aiohappyeyeballs
import aiohttp
import pytest


@dataclass
class Network:
    names: dict[str, list[str]] = field(default_factory=dict)
    dialled: list[str] = field(default_factory=list)


@pytest.fixture(autouse=True)
def network(monkeypatch):
    """A fake resolver, and sockets that record any address but 127.0.0.1 instead of dialling it."""
    network = Network()
    connect = aiohappyeyeballs.start_connection

    async def resolve(self, host, port=0, family=0):
        if host not in network.names:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        known = {"hostname": host, "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}
        return [{"host": address, **known} for address in network.names[host]]

    async def dial(addr_infos, **options):
        addresses = [info[4][0] for info in addr_infos]
        network.dialled += addresses
        if addresses != ["127.0.0.1"]:
            raise ConnectionRefusedError("not dialled")
        return await connect(addr_infos, **options)

    def connect_socket(self, address, connect=socket.socket.connect):
        assert address[0] == "127.0.0.1", "aiohttp no longer dials through the fake above"
        return connect(self, address)

    monkeypatch.setattr(socket.socket, "connect", connect_socket)
    monkeypatch.setattr(aiohttp.ThreadedResolver, "resolve", resolve)
    monkeypatch.setattr(aiohappyeyeballs, "start_connection", dial)
    for name in list(os.environ):
        if name.upper().endswith(("_PROXY", "_ALLOWED_TARGETS", "_CA_BUNDLE", "SSL_CERT_FILE")):
            monkeypatch.delenv(name)
    return network
