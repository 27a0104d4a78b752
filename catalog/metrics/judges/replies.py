"""Reading a judge's final answer. Nothing is repaired or guessed."""

import json
import re
from typing import Any

from catalog.metrics.scorers import ScoreError
from catalog.text import storable
from catalog.translation import gettext as _

_DRAFT_START = re.compile(r"<think(?:ing)?>")
_DRAFT_END = re.compile(r"</think(?:ing)?>")
# A brace or tag outside the block means a second answer, a draft, or JSON that quotes a block.
_FENCED = re.compile(r"[^{<`]*+```(?:json|\w++\s(?!```))?(.*)```[^}<`]*+", re.DOTALL | re.I)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ScoreError(_("The judge's reply gives the same field twice."))
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)


def unfenced(text: str) -> str:
    """The content of the text's one code block, or else the text."""
    block = _FENCED.fullmatch(text)
    return (block[1] if block else text).strip()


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
    reply = _json_object(text)
    if reply is None:
        # The reason may itself quote a draft's tags, so the first closing tag is tried first.
        _draft, *answer = _DRAFT_END.split(text, maxsplit=1)
        reply = _json_object(unfenced(answer[0])) if answer else None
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
