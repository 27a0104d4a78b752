import socket
import subprocess
import sys

import pytest

SERVE = """
import socket, sys
from evalsite.demo.service import serve
serve(socket.socket(fileno=int(sys.argv[1])))
"""


@pytest.fixture(scope="package")
def demo_url():
    # The socket listens already, so requests wait for the server to start.
    with socket.create_server(("127.0.0.1", 0)) as sock:
        command = [sys.executable, "-c", SERVE, str(sock.fileno())]
        server = subprocess.Popen(command, pass_fds=[sock.fileno()])
        url = f"http://127.0.0.1:{sock.getsockname()[1]}"
    yield url
    server.terminate()
    server.wait()
