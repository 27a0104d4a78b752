"""OpenAI-compatible endpoints that work by rules, so that the demo needs no model and no key."""

import math
import re
import time
import uuid
import zlib
from typing import Any

from aiohttp import web
from pydantic import BaseModel, Field

from catalog.generation.prompt import SCHEMA as QUESTIONS
from catalog.translation import gettext as _
from evalsite.demo.questions import write_questions
from evalsite.demo.replies import bad_request, json_reply, read_body, to_json, usage
from evalsite.demo.rules import RULES
from evalsite.demo.wording import bigrams

DIMENSIONS = 256
_SECTION = re.compile(r"^<(\w+)>\n(.*?)\n</\1>$", re.DOTALL | re.MULTILINE)

routes = web.RouteTableDef()


class Message(BaseModel):
    content: str


class Chat(BaseModel):
    model: str
    messages: list[Message] = Field(min_length=1)
    response_format: dict[str, Any] | None = None


class Texts(BaseModel):
    model: str
    input: str | list[str]


def _labels(schema: Any) -> frozenset[str]:
    """The first fixed set of choices in the schema, wherever it is nested."""
    if not isinstance(schema, dict):
        return frozenset()
    if isinstance(schema.get("enum"), list):
        return frozenset(map(str, schema["enum"]))
    return next(filter(None, map(_labels, schema.values())), frozenset())


def _judge(chat: Chat) -> str:
    shown = dict(_SECTION.findall(chat.messages[-1].content))
    try:
        match chat.response_format:
            case {"json_schema": {"schema": schema}} if schema == QUESTIONS:
                return to_json(write_questions(shown, "Korean" in chat.messages[0].content))
        return to_json(RULES[_labels(chat.response_format)](shown))
    except KeyError:
        # Naming the reply format here would make the client fall back to plain JSON mode.
        message = _("The demo's judge has no rule for this request. Use a real model for it.")
        raise bad_request(message) from None


@routes.post("/v1/chat/completions")
async def complete(request: web.Request) -> web.Response:
    chat = await read_body(request, Chat)
    text = _judge(chat) if chat.response_format else _("I am the demo's judge, and work by rules.")
    message = {"role": "assistant", "content": text}
    return json_reply(
        {
            "id": f"chatcmpl-{uuid.uuid4().hex}",
            "object": "chat.completion",
            "created": int(time.time()),
            "model": chat.model,
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": usage((sent.content for sent in chat.messages), text),
        }
    )


def _vector(text: str) -> list[float]:
    counts = [0] * DIMENSIONS
    for gram in bigrams(text) or [text]:
        counts[zlib.crc32(gram.encode()) % DIMENSIONS] += 1
    length = math.hypot(*counts)
    return [round(count / length, 6) if count else 0.0 for count in counts]


@routes.post("/v1/embeddings")
async def embed(request: web.Request) -> web.Response:
    asked = await read_body(request, Texts)
    texts = [asked.input] if isinstance(asked.input, str) else asked.input
    data = [
        {"object": "embedding", "index": index, "embedding": _vector(text)}
        for index, text in enumerate(texts)
    ]
    return json_reply({"object": "list", "model": asked.model, "data": data, "usage": usage(texts)})
