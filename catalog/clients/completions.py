"""What an OpenAI-compatible reply holds: a completion, or embeddings."""

import base64
import math
from array import array
from dataclasses import dataclass
from typing import Any

import orjson

from catalog.clients.errors import CallError, excerpt
from catalog.clients.paths import compile_path
from catalog.clients.tokens import TokenPaths
from catalog.prices import Tokens
from catalog.translation import gettext as _

MAX_RAW_LENGTH = 20_000

CHAT_TOKENS = TokenPaths(
    "usage.prompt_tokens", "usage.completion_tokens", "usage.prompt_tokens_details.cached_tokens"
)
_CONTENT = compile_path("choices[0].message.content")
_REFUSAL = compile_path("choices[0].message.refusal")
_FINISH_REASON = compile_path("choices[0].finish_reason")
_REASONING = [
    compile_path(f"choices[0].message.{key}") for key in ("reasoning_content", "reasoning")
]


@dataclass(frozen=True)
class Completion:
    text: str
    problem: str = ""  # why the text cannot be used; the call was paid for all the same
    raw: str = ""
    tokens: Tokens | None = None
    latency_ms: int = 0


@dataclass(frozen=True)
class Embeddings:
    vectors: list[array]
    tokens: Tokens | None = None
    latency_ms: int = 0


def read_completion(body: Any, latency_ms: int) -> Completion:
    text = message_text(body) or ""
    problem = _problem(body, text)
    raw = orjson.dumps(body).decode() if problem else text
    return Completion(text, problem, raw[:MAX_RAW_LENGTH], _chat_tokens(body), latency_ms)


def message_text(body: Any) -> str | None:
    content = _CONTENT.find(body)
    if isinstance(content, list):
        texts = (part.get("text") for part in content if isinstance(part, dict))
        return "".join(text for text in texts if isinstance(text, str))
    return content if isinstance(content, str) else None


def refusal_text(body: Any) -> str | None:
    return _REFUSAL.find(body) or None


def reasoning_text(body: Any) -> str | None:
    return next(filter(None, (path.find(body) for path in _REASONING)), None)


def read_embeddings(body: Any, count: int, latency_ms: int) -> Embeddings:
    try:
        items = {item.get("index", at): item for at, item in enumerate(body["data"])}
        vectors = [_vector(items[index]["embedding"]) for index in range(count)]
        usable = len(body["data"]) == count and len({len(vector) for vector in vectors}) == 1
    except (AttributeError, KeyError, TypeError, ValueError):
        usable = False
    if not usable:
        message = _("The model did not return one usable embedding for each text: %(body)s")
        raise CallError(message % {"body": excerpt(orjson.dumps(body).decode())})
    match body.get("usage"):
        case {"prompt_tokens": int(sent)} | {"total_tokens": int(sent)} if sent >= 0:
            return Embeddings(vectors, Tokens(sent, 0), latency_ms)
    return Embeddings(vectors, None, latency_ms)


def _vector(embedding: Any) -> array:
    vector = array("f", base64.b64decode(embedding) if isinstance(embedding, str) else embedding)
    if not any(vector) or not math.isfinite(sum(vector)):
        raise ValueError("a vector without a direction")
    return vector


def _problem(body: Any, text: str) -> str:
    finish_reason = _FINISH_REASON.find(body)
    if finish_reason == "length":
        return _("The model's reply was cut off at its token limit. Raise the limit.")
    if finish_reason == "content_filter":
        return _("The provider's content filter blocked the model's reply.")
    if refusal := refusal_text(body):
        return _("The model refused to answer: %(refusal)s") % {"refusal": excerpt(str(refusal))}
    if text.strip() in ("", "{}"):
        return _("The model's reply was empty.")
    return ""


def _chat_tokens(body: Any) -> Tokens | None:
    tokens = CHAT_TOKENS.read(body)
    if tokens and isinstance(total := body["usage"].get("total_tokens"), int):
        # Some servers leave reasoning out of completion_tokens, and count it in the total alone.
        return Tokens(tokens.input, max(tokens.output, total - tokens.input), tokens.cached)
    return tokens
