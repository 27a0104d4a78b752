"""Server-sent events, read as the WHATWG HTML standard says."""

import re
from typing import Any

import orjson

from catalog.clients.errors import CallError, Failure, excerpt, reported_error
from catalog.clients.redaction import Redactor
from catalog.translation import gettext as _

DONE = "[DONE]"

_LINE_END = re.compile("\r\n|\r|\n")  # str.splitlines would also split at U+2028
_KEEP_ALIVE = ("ping", "heartbeat", "keepalive", "keep-alive")


def read_events(text: str, redactor: Redactor) -> list[Any]:
    """Each event's data. Raises CallError if the stream reports an error or stops short."""
    named, unfinished = _split(text)
    for name, data in named:
        if name == "error":
            raise reported_error(redactor.error(data))
    pieces = [data for name, data in named if name not in _KEEP_ALIVE]
    done = unfinished.strip() == DONE or any(data.strip() == DONE for data in pieces)
    events = _parse([data for data in pieces if data.strip() != DONE], redactor)
    for event in filter(_is_error, events):
        raise reported_error(redactor.error(orjson.dumps(event).decode()))
    if not done and (unfinished or _awaits_more(events)):
        raise CallError(_("The event stream ended before the answer did."), Failure.TRANSIENT)
    if not events:
        message = _("The reply holds no server-sent events: %(body)s")
        raise CallError(message % {"body": excerpt(redactor.error(text))})
    redactor.blank_across(events)
    return events


def _split(text: str) -> tuple[list[tuple[str, str]], str]:
    """The name and data of each whole event, and the data of one that was left unfinished."""
    events = []
    name, data = "", list[str]()
    *lines, last = _LINE_END.split(text)
    for line in [*lines, last] if last else lines:
        field, _colon, value = line.partition(":")
        if not line:
            if data or name == "error":
                events.append((name, "\n".join(data)))
            name, data = "", []
        elif field == "data":
            data.append(value.removeprefix(" "))
        elif field == "event":
            name = value.removeprefix(" ")
    cut_in_field_name = last if "data".startswith(last) else ""
    return events, "\n".join(data) or name or ("data" if data else cut_in_field_name)


def _parse(pieces: list[str], redactor: Redactor) -> list[Any]:
    values = [_structured(piece, redactor) for piece in pieces]
    if None not in values:
        return values
    # In a stream of plain text, `007`, ` 1.50` and `[1]` are pieces of the answer, not JSON.
    return [
        value if value and isinstance(value, dict) else redactor.text(piece)
        for piece, value in zip(pieces, values, strict=True)
    ]


def _structured(piece: str, redactor: Redactor) -> Any:
    try:
        return redactor.parse(piece) if piece.lstrip().startswith(("{", "[", '"')) else None
    except ValueError:
        return None


def _is_error(event: Any) -> bool:
    if not isinstance(event, dict):
        return False
    kinds = (event.get("type"), event.get("event"))
    return bool(event.get("error")) or "error" in kinds or "response.failed" in kinds


def _awaits_more(events: list[Any]) -> bool:
    """Whether an OpenAI- or Anthropic-shaped stream lacks the event that closes it."""
    waiting = False
    for event in events:
        match event:
            case {"choices": [{"finish_reason": None}, *_others]}:
                waiting = True
            case {"type": "message_start" | "response.created"}:
                waiting = True
            case {"choices": [{"finish_reason": str()}, *_others]}:
                return False
            case {"type": "message_stop" | "response.completed" | "response.incomplete"}:
                waiting = False
    return waiting
