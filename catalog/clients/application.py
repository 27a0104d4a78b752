"""One attempt at a call to the application under test."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import aiohttp
import orjson
from multidict import CIMultiDict

from catalog.clients.errors import CallError, excerpt
from catalog.clients.events import read_events
from catalog.clients.http import Request, Response, fetch
from catalog.clients.model import CHAT, Message, ModelClient, ModelConfig
from catalog.clients.outputs import read_outputs
from catalog.clients.redaction import Redactor
from catalog.clients.template import (
    Inputs,
    compile_header,
    compile_json,
    compile_text,
    compile_url,
)
from catalog.translation import gettext as _

__all__ = ["ApplicationClient", "Connection", "Reply", "read_outputs"]

EVENT_STREAM = "text/event-stream"


@dataclass(frozen=True)
class Connection:
    kind: Literal["http", "chat"] = "http"
    url: str = ""
    method: str = "POST"
    headers: dict[str, str] = field(default_factory=dict)
    body: Any = None
    stream: bool = False
    outputs: dict[str, str] = field(default_factory=dict)
    timeout: float = 60
    model: str = ""
    system_prompt: str = ""
    message_template: str = "{{query}}"
    parameters: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Reply:
    body: Any  # parsed JSON, plain text, or the data of a stream's events
    streamed: bool = False
    latency_ms: int = 0


class ApplicationClient:
    def __init__(
        self, connection: Connection, secret_headers: dict[str, str], session: aiohttp.ClientSession
    ) -> None:
        self.connection = connection
        self._secret_headers = {name: value.strip() for name, value in secret_headers.items()}
        self._session = session
        self._redactor = Redactor(secret_headers.values())
        if connection.kind == "chat":
            config = ModelConfig(
                connection.url, connection.model, connection.timeout, connection.parameters
            )
            self._model = ModelClient(config, secret_headers.get("api_key", ""), session)

    async def send(self, inputs: Inputs) -> Reply:
        if self.connection.kind == "chat":
            body, latency_ms = await self._model.post(CHAT, messages=self._messages(inputs))
            return Reply(body, False, latency_ms)
        request = self._request(inputs)
        return self._read(
            await fetch(self._session, request, self.connection.timeout, self._redactor)
        )

    def _read(self, response: Response) -> Reply:
        text, content_type, latency_ms = response
        is_json = content_type.endswith(("/json", "+json"))
        looks_like_json = text.lstrip().startswith(("{", "["))
        if content_type == EVENT_STREAM or (self.connection.stream and not looks_like_json):
            return Reply(read_events(text, self._redactor), True, latency_ms)
        try:
            if is_json or (looks_like_json and not self._wants_text):
                return Reply(self._redactor.parse(text), False, latency_ms)
        except ValueError:
            if is_json:
                message = _("The reply is labelled as JSON but cannot be read as JSON: %(body)s")
                raise CallError(message % {"body": excerpt(self._redactor.error(text))}) from None
        return Reply(self._redactor.text(text), False, latency_ms)

    @cached_property
    def _wants_text(self) -> bool:
        return {path.strip() for path in self.connection.outputs.values()} == {"$"}

    @cached_property
    def _request(self) -> Callable[[Inputs], Request]:
        return compile_request(self.connection, self._secret_headers)

    @cached_property
    def _messages(self) -> Callable[[Inputs], list[Message]]:
        return _compile_messages(self.connection)


def compile_request(connection: Connection, secrets: dict[str, str]) -> Callable[[Inputs], Request]:
    url = compile_url(connection.url)
    body = None if connection.body is None else compile_json(connection.body)
    templates = {name: compile_header(str(text)) for name, text in connection.headers.items()}
    defaults = {"Content-Type": "application/json"} if body else {}
    if connection.stream:
        defaults["Accept"] = EVENT_STREAM

    def render(inputs: Inputs) -> Request:
        headers = CIMultiDict(defaults)
        headers.update({name: template(inputs) for name, template in templates.items()})
        headers.update(secrets)
        try:
            content = orjson.dumps(body(inputs)) if body else None
        except orjson.JSONEncodeError as error:
            message = _("The request body cannot be written as JSON: %(cause)s")
            raise CallError(message % {"cause": error}) from None
        return Request(connection.method, url(inputs), headers, content)

    return render


def _compile_messages(connection: Connection) -> Callable[[Inputs], list[Message]]:
    system = compile_text(connection.system_prompt)
    text = compile_text(connection.message_template)
    value = compile_json(connection.message_template)

    def render(inputs: Inputs) -> list[Message]:
        turns = value(inputs)
        if not _is_conversation(turns):
            turns = [{"role": "user", "content": text(inputs)}]
        prompt = system(inputs)
        return [{"role": "system", "content": prompt}, *turns] if prompt.strip() else turns

    return render


def _is_conversation(value: Any) -> bool:
    turns = value if isinstance(value, list) else []
    return bool(turns) and all(isinstance(turn, dict) and "role" in turn for turn in turns)
