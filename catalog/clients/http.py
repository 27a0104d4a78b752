"""All outbound HTTP: one attempt, to a permitted host, within a deadline and a size cap."""

import asyncio
import os
import socket
import ssl
import time
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple, cast

import aiohttp
from aiohttp.abc import ResolveResult
from yarl import URL

from catalog.clients.errors import CallError, Failure, status_error
from catalog.clients.redaction import Redactor
from catalog.clients.targets import Address, Targets, literal_addresses
from catalog.translation import gettext as _

MAX_REPLY_MB = 32
MAX_REDIRECTS = 5

_REDIRECTS = (301, 302, 303, 307, 308)
# On the web, EUC-KR and its aliases mean CP949, which has 8,822 more syllables.
_CODECS = {"utf-8": "utf-8-sig"} | dict.fromkeys(
    ("euc-kr", "ks_c_5601-1987", "windows-949", "x-windows-949"), "cp949"
)


class Request(NamedTuple):
    method: str
    url: URL
    headers: Mapping[str, str]
    body: bytes | None


class Response(NamedTuple):
    text: str  # as it was sent: pass it through a Redactor before keeping any of it
    content_type: str
    latency_ms: int


def open_session() -> aiohttp.ClientSession:
    """A session for any number of clients. Open it inside the event loop that will use it."""
    return aiohttp.ClientSession(
        connector=_Connector(),
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(),
        headers={"User-Agent": "Evalsite"},
    )


def parse_url(text: str) -> URL:
    try:
        url = URL(text.strip())
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.raw_host:
        raise CallError(_("The URL must start with http:// or https:// and name a host."))
    return url


async def fetch(
    session: aiohttp.ClientSession, request: Request, seconds: float, redactor: Redactor
) -> Response:
    """The endpoint's 2xx reply. Anything else raises CallError."""
    started = time.perf_counter()
    try:
        async with asyncio.timeout(seconds):
            response, text = await _follow(session, request)
    except TimeoutError:
        message = _("%(host)s did not finish its reply within %(seconds)g seconds.")
        details = {"host": request.url.host, "seconds": seconds}
        raise CallError(message % details, Failure.TRANSIENT) from None
    except CallError as error:
        raise CallError(redactor.error(error.message), status=error.status) from None
    except (aiohttp.ClientError, OSError, ValueError) as error:
        message, failure = _explain(error)
        details = {"host": request.url.host, "cause": redactor.error(_cause(error))}
        raise CallError(message % details, failure) from None
    if response.status >= 300:
        raise status_error(response.status, response.headers, redactor.error(text))
    return Response(text, response.content_type, round((time.perf_counter() - started) * 1000))


async def _follow(
    session: aiohttp.ClientSession, request: Request
) -> tuple[aiohttp.ClientResponse, str]:
    method, url, headers, body = request
    for _hop in range(MAX_REDIRECTS + 1):
        proxy = await cast(_Connector, session.connector).route(url)
        async with session.request(
            method, url, headers=headers, data=body, proxy=proxy, allow_redirects=False
        ) as response:
            if response.status not in _REDIRECTS or "Location" not in response.headers:
                return response, await _read(response)
        url = _redirected(url, response)
        # Unlike a browser, keep the body after 301 and 302: without it the question is lost.
        if response.status == 303:
            method, body = "GET", None
    raise CallError(_("The endpoint keeps redirecting. Check its URL."), status=response.status)


def _redirected(url: URL, response: aiohttp.ClientResponse) -> URL:
    target = url.join(URL(response.headers["Location"]))
    same_port = (target.scheme, target.port) == (url.scheme, url.port)
    upgraded = (url.port, target.scheme, target.port) == (80, "https", 443)
    if target.raw_host == url.raw_host and (same_port or upgraded):
        return target
    message = _(
        "The endpoint redirects to %(target)s, and a redirect to another host is not followed. "
        "If you trust that host, use it in the URL."
    )
    origin = f"{target.scheme}://{target.host_port_subcomponent or ''}"
    raise CallError(message % {"target": origin}, status=response.status)


async def _read(response: aiohttp.ClientResponse) -> str:
    body = bytearray()
    while chunk := await response.content.readany():
        body += chunk
        if len(body) > MAX_REPLY_MB * 2**20:
            message = _("The reply is larger than the limit of %(limit)s MB.")
            raise CallError(message % {"limit": MAX_REPLY_MB}, status=response.status)
    charset = (response.charset or "utf-8").lower()
    try:
        return body.decode(_CODECS.get(charset, charset), "replace")
    except LookupError:
        message = _("The reply is in an unknown character set, %(charset)s.")
        raise CallError(message % {"charset": charset}, status=response.status) from None


def _explain(error: Exception) -> tuple[str, Failure]:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return _(
            "The certificate of %(host)s is not trusted. If your company issued it, "
            "set EVALSITE_CA_BUNDLE. The cause: %(cause)s"
        ), Failure.PERMANENT
    if isinstance(error, ValueError):
        return _(
            "The request to %(host)s could not be made. Check its URL and headers. "
            "The cause: %(cause)s"
        ), Failure.PERMANENT
    if isinstance(error, aiohttp.ClientPayloadError):
        return _("The reply from %(host)s was cut off. The cause: %(cause)s"), Failure.TRANSIENT
    return _(
        "The connection to %(host)s failed. Check the URL and that the service is running. "
        "The cause: %(cause)s"
    ), Failure.TRANSIENT


def _cause(error: Exception) -> str:
    # This kind of error prints its URL, which for a proxy can hold a password.
    if isinstance(error, aiohttp.ClientResponseError):
        return f"{error.status} {error.message}"
    return str(error) or type(error).__name__


class _Resolver(aiohttp.ThreadedResolver):
    """Checks the very addresses that are then connected to, so a name cannot change in between."""

    def __init__(self, targets: Targets) -> None:
        super().__init__()
        self.targets = targets

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        results = await super().resolve(host, port, family)
        if host not in self.targets.proxy_hosts:
            self.targets.check(host, _addresses(results))
        return results

    async def look_up(self, host: str) -> list[Address]:
        try:
            return _addresses(await super().resolve(host, 0, socket.AF_UNSPEC))
        except OSError:
            return []  # in a closed network, only the proxy can resolve outside names


class _Connector(aiohttp.TCPConnector):
    def __init__(self) -> None:
        self.targets = Targets()
        self.resolver = _Resolver(self.targets)
        self.routes: dict[tuple[str, str], URL | None] = {}
        bundle = os.environ.get("EVALSITE_CA_BUNDLE") or os.environ.get("SSL_CERT_FILE")
        super().__init__(limit=0, resolver=self.resolver, ssl=_trusting(bundle) if bundle else True)

    async def route(self, url: URL) -> URL | None:
        """The proxy for `url`, if any, after checking the hosts that the resolver will not."""
        origin = (url.scheme, url.raw_authority)
        if origin not in self.routes:
            host = url.raw_host or ""
            proxy = self.targets.proxy_for(url)
            if addresses := literal_addresses(host):
                self.targets.check(host, addresses)
            elif proxy or host in self.targets.proxy_hosts:
                self.targets.check(host, await self.resolver.look_up(host))
            self.routes[origin] = proxy
        return self.routes[origin]


def _addresses(results: list[ResolveResult]) -> list[Address]:
    return [address for result in results for address in literal_addresses(result["host"])]


@cache
def _trusting(bundle: str) -> ssl.SSLContext:
    context = ssl.create_default_context()
    try:
        context.load_verify_locations(bundle)
    except OSError as error:
        message = _("The CA bundle %(path)s could not be read: %(cause)s")
        raise CallError(message % {"path": bundle, "cause": error}) from None
    return context
