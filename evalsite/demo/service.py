"""One loopback server for the demo: the bank's assistant, and the models that evaluate it."""

import socket

from aiohttp import web

from evalsite.demo import bank, stand_ins


def create_app() -> web.Application:
    app = web.Application()
    app.add_routes([*bank.routes, *stand_ins.routes])
    return app


def serve(sock: socket.socket) -> None:
    """Answer on a bound socket until the process ends."""
    # A run opens more connections at once than the default backlog holds.
    web.run_app(create_app(), sock=sock, backlog=1024, access_log=None, print=None)
