"""The openai SDK, sending through our own guarded session. Slow to import, so imported late."""

from collections.abc import Awaitable, Callable
from typing import Any

import httpx2
import openai

from catalog.clients.http import Response

Send = Callable[[str, bytes], Awaitable[Response]]


class Sdk(openai.AsyncOpenAI):
    def __init__(self, base_url: str, send: Send) -> None:
        # `send` adds the real key. Without a stand-in, the SDK would look for OPENAI_API_KEY.
        super().__init__(
            api_key="unused",
            base_url=base_url,
            max_retries=0,
            timeout=None,
            http_client=_Bridge(send),
        )

    async def call(self, url: str, body: bytes) -> Response:
        reply = await self.post(url, content=body, cast_to=httpx2.Response)
        return reply.extensions["response"]


class _Bridge(httpx2.AsyncClient):
    """Leaves the SDK's headers behind, since it fills them from OPENAI_* variables."""

    def __init__(self, send: Send) -> None:
        super().__init__(transport=httpx2.AsyncBaseTransport(), trust_env=False)
        self._send = send

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        response = await self._send(str(request.url), request.content)
        return httpx2.Response(200, request=request, extensions={"response": response})
