"""A reply as lines to click on, for `templates/catalog/reply_tree.html`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any

import orjson

from catalog.clients.errors import excerpt
from catalog.clients.paths import Node, nodes

MAX_LINES = 500
MAX_ITEMS = 10
PREVIEW_LENGTH = 160

# The likeliest name comes first.
_ANSWER_NAMES = (
    *("answer", "답변", "response", "응답", "reply", "output_text", "generated_text", "completion"),
    *("content", "output", "result", "결과", "text", "delta", "token", "message", "label"),
)
_CONTEXT_LIST = re.compile(
    "context|doc|source|passage|chunk|citation|reference|문서|근거|출처", re.I
)


@dataclass(frozen=True)
class Line:
    depth: int
    label: str
    preview: str
    path: str
    # What to store when a list is wanted: `docs[*].text` for `docs[0].text`.
    list_path: str
    is_count: bool


@dataclass(frozen=True)
class Tree:
    lines: list[Line]
    streamed: bool
    is_cut: bool


def reply_tree(body: Any, streamed: bool = False) -> Tree:
    shown = list(islice(filter(_is_early, _parts(body, streamed)), MAX_LINES + 1))
    long_lists = (isinstance(node.value, list) and len(node.value) > MAX_ITEMS for node in shown)
    is_cut = len(shown) > MAX_LINES or any(long_lists)
    return Tree([_line(node) for node in shown[:MAX_LINES]], streamed, is_cut)


def suggest_answer_path(body: Any, streamed: bool = False) -> str:
    """The text with the likeliest name, or else the longest. Blank if the reply has none."""
    texts = [node for node in _texts(body, streamed) if not _is_in_contexts(node)]
    return min(texts, key=_unlikeliness).path if texts else ""


def suggest_contexts_path(body: Any, streamed: bool = False) -> str:
    texts = [node for node in _texts(body, streamed) if _is_in_contexts(node)]
    return max(texts, key=lambda node: len(node.value)).path_of_all if texts else ""


def _texts(body: Any, streamed: bool) -> Iterator[Node]:
    parts = filter(_is_early, _parts(body, streamed))
    return (node for node in parts if isinstance(node.value, str) and node.value.strip())


def _is_in_contexts(node: Node) -> bool:
    pairs = zip(node.steps, node.steps[1:], strict=False)
    return any(isinstance(index, int) and _CONTEXT_LIST.search(str(key)) for key, index in pairs)


def _unlikeliness(node: Node) -> tuple[int, int]:
    name = str(node.steps[-1]).casefold() if node.steps else ""
    rank = _ANSWER_NAMES.index(name) if name in _ANSWER_NAMES else len(_ANSWER_NAMES)
    return rank, -len(node.value)


def _parts(body: Any, streamed: bool) -> Iterator[Node]:
    parts = nodes(_merged(body) if streamed else body)
    root = next(parts)
    # A stream of plain text may also carry JSON events, such as its token counts.
    texts = [event for event in body if isinstance(event, str)] if streamed else []
    yield Node((), "".join(texts)) if texts else root
    yield from parts


def _merged(values: list[Any]) -> Any:
    """A stream's events as one value, with the pieces of each text joined as a path joins them."""
    if objects := [value for value in values if isinstance(value, dict)]:
        fields: dict[str, list[Any]] = {}
        for each in objects:
            for key, value in each.items():
                fields.setdefault(key, []).append(value)
        return {key: _merged(pieces) for key, pieces in fields.items()}
    if lists := [value for value in values if isinstance(value, list)]:
        return [_merged(list(items)) for items in zip_longest(*lists)]
    if texts := [value for value in values if isinstance(value, str)]:
        return "".join(texts)
    return next((value for value in reversed(values) if value is not None), None)


def _is_early(node: Node) -> bool:
    return all(step < MAX_ITEMS for step in node.steps if isinstance(step, int))


def _line(node: Node) -> Line:
    step = node.steps[-1] if node.steps else "$"
    return Line(
        depth=len(node.steps),
        label=f"[{step}]" if isinstance(step, int) else str(step),
        preview=_preview(node.value),
        path=node.path,
        list_path=node.path if isinstance(node.value, list) else node.path_of_all,
        is_count=type(node.value) in (int, float),
    )


def _preview(value: Any) -> str:
    if isinstance(value, dict):
        return "{…}"
    if isinstance(value, list):
        return f"[… {len(value)}]"
    if isinstance(value, str):
        return f"“{excerpt(value, PREVIEW_LENGTH)}”"
    return orjson.dumps(value).decode()
