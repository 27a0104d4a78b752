"""Token counts, read from a reply by path."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from catalog.clients.paths import QUOTED, Node, Path, PathError, compile_path, nodes, write_path
from catalog.prices import Tokens

MAX_COUNT = 2**31 - 1  # what an integer column holds; more is an id or a time, not a count

_TERM = re.compile(rf"((?:{QUOTED}|[^+])*)\+")
_DIGITS = re.compile("[0-9]{1,10}")


@dataclass(frozen=True)
class TokenPaths:
    """Each is a path or a sum of paths. `input` includes the cached tokens."""

    input: str = ""
    output: str = ""
    cached: str = ""

    def read(self, body: Any, streamed: bool = False) -> Tokens | None:
        if not (self.input and self.output):
            return None
        events = body if streamed else [body]
        try:
            sent, received = _sum(self.input, events), _sum(self.output, events)
            # Providers leave the cached count out when nothing was cached.
            cached = (_sum(self.cached, events) or 0) if self.cached else 0
        except ValueError:
            return None
        if sent is None or received is None or cached > sent:
            return None
        return Tokens(sent, received, cached)


def check_token_path(text: str) -> None:
    """Raise PathError unless `text` is blank, a path or a sum of paths."""
    if text:
        _terms(text)


def suggest_token_paths(body: Any, streamed: bool = False) -> TokenPaths | None:
    # A stream's later counts are running totals, which replace the earlier ones.
    events = reversed(body) if streamed else [body]
    objects = [node for event in events for node in nodes(event) if isinstance(node.value, dict)]
    return next((paths for paths in _candidates(objects) if paths.read(body, streamed)), None)


def _candidates(objects: list[Node]) -> Iterator[TokenPaths]:
    for usage in objects:
        if "prompt_tokens" in usage.value:
            yield _openai_chat(usage)
        elif "promptTokenCount" in usage.value:
            yield TokenPaths(
                _under(usage, "promptTokenCount", "toolUsePromptTokenCount"),
                _under(usage, "candidatesTokenCount", "thoughtsTokenCount"),
                _under(usage, "cachedContentTokenCount"),
            )
        elif "input_tokens_details" in usage.value:  # OpenAI Responses
            yield TokenPaths(
                _under(usage, "input_tokens"),
                _under(usage, "output_tokens"),
                _under(usage, "input_tokens_details.cached_tokens"),
            )
        elif "input_tokens" in usage.value:
            # Anthropic's input_tokens leaves out the cache, and its streams count output apart.
            last = next((node for node in objects if "output_tokens" in node.value), usage)
            cache = ("cache_creation_input_tokens", "cache_read_input_tokens")
            yield TokenPaths(
                _under(usage, "input_tokens", *cache),
                _under(last, "output_tokens"),
                _under(usage, "cache_read_input_tokens"),
            )


def _openai_chat(usage: Node) -> TokenPaths:
    output = ["completion_tokens"]
    # OpenAI counts reasoning within completion_tokens. Where a server does not, its total shows it.
    match usage.value:
        case {
            "prompt_tokens": int(sent),
            "completion_tokens": int(received),
            "completion_tokens_details": {"reasoning_tokens": int(reasoning)},
            "total_tokens": total,
        } if reasoning and total == sent + received + reasoning:
            output.append("completion_tokens_details.reasoning_tokens")
    cached = _under(usage, "prompt_tokens_details.cached_tokens")
    return TokenPaths(_under(usage, "prompt_tokens"), _under(usage, *output), cached)


def _under(usage: Node, *names: str) -> str:
    return " + ".join(write_path((*usage.steps, *name.split("."))) for name in names)


@lru_cache(maxsize=1024)
def _terms(text: str) -> tuple[Path, ...]:
    return tuple(compile_path(term) for term in _TERM.findall(f"{text}+"))


def _sum(text: str, events: list[Any]) -> int | None:
    total = None
    for path in _terms(text):
        for event in reversed(events):
            if (value := path.find(event)) is not None:
                total = (total or 0) + _count(value)
                break
    return total


def _count(value: Any) -> int:
    if isinstance(value, list) and value:  # `steps[*].usage.tokens`, over an agent's calls
        value = sum(map(_count, value))
    elif isinstance(value, str) and _DIGITS.fullmatch(value):
        value = int(value)
    if type(value) not in (int, float) or not 0 <= value <= MAX_COUNT or value % 1:
        raise PathError(value)
    return int(value)
