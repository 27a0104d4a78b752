"""The web server."""

import socket
from collections.abc import Callable

import psutil
from django.conf import settings
from django.core.management import CommandError
from django.core.wsgi import get_wsgi_application

THREADS = 16


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        message = f"Cannot listen on {host}:{port}: {error.strerror}. Choose another with --port."
        raise CommandError(message, returncode=2) from None


def listen_near(port: int) -> socket.socket:
    """On loopback, at this port if it is free and otherwise at any."""
    try:
        return listen("127.0.0.1", port)
    except CommandError:
        return listen("127.0.0.1", 0)


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def _own_addresses() -> list[str]:
    addresses = (each for interface in psutil.net_if_addrs().values() for each in interface)
    return [each.address for each in addresses if each.family == socket.AF_INET]


def server(listener: socket.socket) -> Callable[[], None]:
    def serve() -> None:
        import waitress

        settings.ALLOWED_HOSTS += [listener.getsockname()[0], *_own_addresses()]
        waitress.serve(
            get_wsgi_application(),
            sockets=[listener],
            threads=THREADS,
            ident="",
            asyncore_use_poll=True,
            connection_limit=1000,
            # The settings decide whether a proxy's headers are believed.
            clear_untrusted_proxy_headers=False,
        )

    return serve
