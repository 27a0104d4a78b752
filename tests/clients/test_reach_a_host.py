import datetime
import ssl
from ipaddress import ip_address

import pytest
from aiohttp import web
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from catalog.clients.errors import Failure
from tests.clients.calling import chat, error_of, send, sending
from tests.loopback import answering, serving

OK = answering({"answer": "ok"})


def test_the_fake_socket_stands_between_these_tests_and_any_other_host(network):
    with serving(OK) as server:
        send(server.url)
    assert network.dialled == ["127.0.0.1"]


@pytest.mark.parametrize("call", [send, chat])
@pytest.mark.parametrize(
    "host",
    [
        "169.254.169.254",
        "2852039166",
        "0xa9.254.169.254",
        "[::ffff:169.254.169.254]",
        "[64:ff9b::a9fe:a9fe]",
        "[fe80::1]",
        "[fd00:ec2::254]",
        "100.100.100.200",
        "innocent.test",
        "mixed.test",
    ],
)
def test_link_local_and_metadata_addresses_are_never_dialled(network, call, host):
    network.names = {"innocent.test": ["169.254.169.254"], "mixed.test": ["10.0.0.1", "fe80::1%2"]}
    error = error_of(call, f"http://{host}/")
    assert "metadata address" in error.message
    assert error.failure == Failure.PERMANENT
    assert network.dialled == []


@pytest.mark.parametrize(
    "url", ["file:///etc/hosts", "ws://app.test", "app.test/chat", "", "http://"]
)
@pytest.mark.parametrize("call", [send, chat])
def test_only_http_urls_are_called(call, url):
    assert "http://" in error_of(call, url).message


@pytest.mark.parametrize(
    ("allowed", "host", "dialled"),
    [
        ("", "10.1.2.3", True),
        ("app.bank.test", "APP.bank.test", True),
        ("other.test, *.bank.test", "app.bank.test", True),
        ("*.bank.test", "notbank.test", False),
        ("bank.test", "app.bank.test", False),
        ("10.0.0.0/8", "app.bank.test", True),
        ("10.0.0.0/8", "10.1.2.3", True),
        ("192.168.0.0/16", "10.1.2.3", False),
        ("10.0.0.0/8", "notbank.test", False),
        ("*.bank.test", "metadata.bank.test", False),
    ],
)
def test_private_addresses_work_and_the_allow_list_narrows_them(
    network, monkeypatch, allowed, host, dialled
):
    monkeypatch.setenv("EVALSITE_ALLOWED_TARGETS", allowed)
    network.names = {
        "app.bank.test": ["10.1.2.3"],
        "notbank.test": ["10.1.2.3", "192.0.2.1"],
        "metadata.bank.test": ["169.254.169.254"],
    }
    error = error_of(send, f"http://{host}/")
    assert bool(network.dialled) == dialled
    assert (error.failure == Failure.TRANSIENT) == dialled


def test_a_redirect_on_the_same_host_keeps_the_question():
    async def handler(request):
        if request.path == "/chat":
            raise web.HTTPMovedPermanently("/chat/")
        return await OK(request)

    with serving(handler) as server:
        assert send(f"{server.url}/chat", body={"q": "hi"}).body == {"answer": "ok"}
    assert (server.calls[1].method, server.calls[1].body) == ("POST", {"q": "hi"})


@pytest.mark.parametrize("call", [send, chat])
def test_a_redirect_to_another_server_is_not_followed(call):
    with serving(OK) as other, serving(sending("", status=307, Location=other.url)) as server:
        assert other.url in error_of(call, server.url).message
    assert other.calls == []


def test_a_redirect_loop_ends():
    with serving(sending("", status=307, Location="/")) as server:
        assert "keeps redirecting" in error_of(send, server.url).message
    assert len(server.calls) == 6


def test_a_proxy_carries_names_that_only_it_can_resolve(network, monkeypatch):
    network.names = {"proxy.test": ["127.0.0.1"]}
    monkeypatch.setenv("EVALSITE_ALLOWED_TARGETS", "app.test")
    with serving(OK) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url.replace("127.0.0.1", "me:pw@proxy.test"))
        assert send("http://app.test/ask").body == {"answer": "ok"}
        assert "not an allowed target" in error_of(send, "http://other.test/").message
        assert "not an allowed target" in error_of(send, "http://proxy.test/").message
    [call] = proxy.calls
    assert (call.headers["Host"], call.headers["Proxy-Authorization"]) == (
        "app.test",
        "Basic bWU6cHc=",
    )


@pytest.mark.parametrize("host", ["169.254.169.254", "innocent.test", "metadata.google.internal"])
def test_a_proxy_is_no_way_to_a_metadata_address(network, monkeypatch, host):
    network.names = {"innocent.test": ["169.254.169.254"]}
    with serving(OK) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        assert "metadata address" in error_of(send, f"http://{host}/").message
    assert network.dialled == []


@pytest.mark.parametrize(
    ("no_proxy", "host"),
    [(".bank.test", "app.bank.test"), ("*", "app.bank.test"), ("x, 10.0.0.0/8", "10.1.2.3")],
)
def test_no_proxy_hosts_are_dialled_directly(network, monkeypatch, no_proxy, host):
    network.names = {"app.bank.test": ["10.1.2.3"]}
    with serving(OK) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        monkeypatch.setenv("NO_PROXY", no_proxy)
        error_of(send, f"http://{host}/")
    assert set(network.dialled) == {"10.1.2.3"}


@pytest.fixture
def certificate(tmp_path):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=Company")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False
        )
        .sign(key, hashes.SHA256())
    )
    pem, pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    path = tmp_path / "company.pem"
    path.write_bytes(
        signed.public_bytes(pem) + key.private_bytes(pem, pkcs8, serialization.NoEncryption())
    )
    return path


@pytest.mark.parametrize("variable", ["EVALSITE_CA_BUNDLE", "SSL_CERT_FILE"])
def test_a_company_certificate_is_trusted_once_its_bundle_is_named(
    monkeypatch, certificate, variable
):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    with serving(OK, context) as server:
        assert "EVALSITE_CA_BUNDLE" in error_of(send, server.url).message
        monkeypatch.setenv(variable, str(certificate))
        assert send(server.url).body == {"answer": "ok"}
