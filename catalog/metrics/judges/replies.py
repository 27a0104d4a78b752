"""Reading a judge's final answer. Nothing is repaired or guessed."""

import json
import re
from typing import Any

from catalog.metrics.scorers import ScoreError
from catalog.text import storable
from catalog.translation import gettext as _

_DRAFT_START = re.compile(r"<think(?:ing)?>")
_DRAFT_END = re.compile(r"</think(?:ing)?>")
_FENCED = re.compile(r"^[ \t]*```\w*+(.*?)```[ \t\r]*$", re.DOTALL | re.MULTILINE)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ScoreError(_("The judge's reply gives the same field twice."))
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)


def unfenced(text: str) -> str:
    """The content of the text's one code block, or else the text."""
    blocks = _FENCED.findall(text)
    return (blocks[0] if len(blocks) == 1 else text).strip()


def final_answer(text: str) -> str:
    """What follows the draft. Some servers send only the draft's closing tag."""
    answer = _DRAFT_END.split(text)[-1]
    if _DRAFT_START.search(answer):
        raise ScoreError(_("The judge's reply ends before its final answer."))
    return unfenced(answer)


def _json_object(text: str) -> dict[str, Any] | None:
    try:
        value = _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def reply_object(text: str) -> dict[str, Any]:
    # Plain JSON is tried first, since its reason may quote a tag or a fence.
    reply = _json_object(text)
    if reply is None:
        reply = _json_object(final_answer(text))
    if reply is None:
        raise ScoreError(_("The judge's reply is not a JSON object."))
    return reply


def text_field(reply: dict[str, Any], name: str) -> str:
    value = reply.get(name)
    if not isinstance(value, str):
        raise ScoreError(_("The judge's reply has no text for “%(name)s”.") % {"name": name})
    return storable(value.strip())
