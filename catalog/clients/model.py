"""One attempt at a call to an OpenAI-compatible model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import aiohttp
import orjson
from yarl import URL

from catalog.clients.completions import Completion, Embeddings, read_completion, read_embeddings
from catalog.clients.errors import CallError, excerpt, reported_error
from catalog.clients.http import Request, Response, fetch, parse_url
from catalog.clients.redaction import Redactor
from catalog.translation import gettext as _

__all__ = ["Completion", "Embeddings", "ModelClient", "ModelConfig"]

Message = dict[str, Any]

CHAT = "chat/completions"
EMBEDDINGS = "embeddings"

_AZURE_DOMAINS = (".azure.com", ".azure.us", ".azure.cn", ".azure-api.net")
_ABOUT_SCHEMAS = re.compile(r"response.?format|schema|structured.?output", re.IGNORECASE)
_SCHEMA_REQUEST = "Reply with one JSON object, and nothing else, that fits this JSON Schema:\n"


@dataclass(frozen=True)
class ModelConfig:
    base_url: str
    model: str
    timeout: float = 60
    parameters: dict[str, Any] = field(default_factory=dict)
    json_mode: Literal["auto", "json_schema", "json_object"] = "auto"


class ModelClient:
    def __init__(self, config: ModelConfig, api_key: str, session: aiohttp.ClientSession) -> None:
        from catalog.clients.sdk import Sdk

        self.config = config
        self._sdk = Sdk(self._send)
        self._api_key = api_key.strip()
        self._session = session
        self._redactor = Redactor([api_key])
        self._takes_schema = config.json_mode != "json_object"
        chosen = {name: value for name, value in config.parameters.items() if value is not None}
        chosen.pop("stream", None)
        self._settings = {**chosen, "model": config.model}

    async def chat(self, messages: Sequence[Message], schema: dict | None = None) -> Completion:
        if schema is None:
            return read_completion(*await self.post(CHAT, messages=messages))
        if self._takes_schema:
            try:
                return await self._chat_with_schema(messages, schema)
            except CallError as error:
                if self.config.json_mode != "auto" or not _rejects_schemas(error):
                    raise
        completion = await self._chat_in_json_mode(messages, schema)
        # Only now is it known that the schema, and not the row, was the trouble.
        self._takes_schema = False
        return completion

    async def embed(self, texts: Sequence[str]) -> Embeddings:
        if not texts:
            return Embeddings([])
        body, latency_ms = await self.post(EMBEDDINGS, input=texts)
        return read_embeddings(body, len(texts), latency_ms)

    async def post(self, route: str, **fields: Any) -> tuple[Any, int]:
        """The whole reply, and its latency in milliseconds."""
        response = await self._sdk.call(self._urls[route], orjson.dumps(self._settings | fields))
        try:
            body = self._redactor.parse(response.text)
        except ValueError:
            message = _("The model's reply is not JSON. Check its base URL. It said: %(body)s")
            start = excerpt(self._redactor.error(response.text))
            raise CallError(message % {"body": start}) from None
        if isinstance(body, dict) and body.get("error") and not body.get("choices"):
            raise reported_error(self._redactor.error(response.text))
        return body, response.latency_ms

    async def close(self) -> None:
        """The session stays open: it is the caller's."""
        await self._sdk.close()

    async def _chat_with_schema(self, messages: Sequence[Message], schema: dict) -> Completion:
        named = {"name": "reply", "strict": True, "schema": schema}
        shape = {"type": "json_schema", "json_schema": named}
        return read_completion(*await self.post(CHAT, messages=messages, response_format=shape))

    async def _chat_in_json_mode(self, messages: Sequence[Message], schema: dict) -> Completion:
        request = _SCHEMA_REQUEST + orjson.dumps(schema).decode()
        if messages[0]["role"] == "system":
            request, messages = f"{messages[0]['content']}\n\n{request}", messages[1:]
        messages = [{"role": "system", "content": request}, *messages]
        shape = {"type": "json_object"}
        return read_completion(*await self.post(CHAT, messages=messages, response_format=shape))

    async def _send(self, url: str, body: bytes) -> Response:
        request = Request("POST", URL(url, encoded=True), self._headers, body)
        return await fetch(self._session, request, self.config.timeout, self._redactor)

    @cached_property
    def _urls(self) -> dict[str, str]:
        url = parse_url(self.config.base_url)
        # Azure's portal hands out the address of a route, and people paste it as the base URL.
        base = url.path.rstrip("/").removesuffix(f"/{CHAT}").removesuffix(f"/{EMBEDDINGS}")
        return {
            route: str(url.with_path(f"{base}/{route}", keep_query=True))
            for route in (CHAT, EMBEDDINGS)
        }

    @cached_property
    def _headers(self) -> dict[str, str]:
        headers = {"Content-Type": "application/json", "Accept": "application/json"}
        if self._api_key:
            headers["Authorization"] = f"Bearer {self._api_key}"
            url = parse_url(self.config.base_url)
            if "api-version" in url.query or str(url.host).endswith(_AZURE_DOMAINS):
                headers["api-key"] = self._api_key
        return headers


def _rejects_schemas(error: CallError) -> bool:
    return error.status in (400, 422, 500, 501) and bool(_ABOUT_SCHEMAS.search(error.message))
