"""The openai SDK, sending through our own guarded session. Slow to import, so imported late."""

from collections.abc import Awaitable, Callable
from typing import Any

import httpx2
import openai

from catalog.clients.http import Response

Send = Callable[[str, bytes], Awaitable[Response]]

# Bodies travel as extensions, which spares each call the copying and decoding of httpx.
_NO_BYTES = httpx2.ByteStream(b"")
# Spelt out, since each one left to its default is deep-copied for every call.
_OPTIONS: openai.RequestOptions = {
    "headers": {},
    "params": {},
    "max_retries": 0,
    "timeout": None,
    "security": {"bearer_auth": True},
    "idempotency_key": "unused",
}


class Sdk(openai.AsyncOpenAI):
    def __init__(self, send: Send) -> None:
        # Calls bring their own URL, and `send` the key. Left out, both would be read from OPENAI_*.
        super().__init__(
            api_key="unused", base_url="", max_retries=0, timeout=None, http_client=_Bridge(send)
        )

    async def call(self, url: str, body: bytes) -> Response:
        reply = await self.post(url, content=body, cast_to=httpx2.Response, options=_OPTIONS)
        return reply.extensions["response"]

    @property
    def default_headers(self) -> dict[str, Any]:
        return {}


class _Bridge(httpx2.AsyncClient):
    """Passes on the URL and the body alone: the SDK fills its headers from OPENAI_* variables."""

    def __init__(self, send: Send) -> None:
        super().__init__(transport=httpx2.AsyncBaseTransport(), trust_env=False)
        self._send = send

    def build_request(self, method: str, url: httpx2.URL | str, **parts: Any) -> httpx2.Request:
        call = (str(url), parts["content"])
        return httpx2.Request(method, url, stream=_NO_BYTES, extensions={"call": call})

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        extensions = {"response": await self._send(*request.extensions["call"])}
        return httpx2.Response(200, request=request, stream=_NO_BYTES, extensions=extensions)
