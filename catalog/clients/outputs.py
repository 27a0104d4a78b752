"""From an application's reply to its outputs."""

from typing import TYPE_CHECKING, Any

import orjson

from catalog import keys
from catalog.clients.completions import message_text, reasoning_text, refusal_text
from catalog.clients.errors import CallError, excerpt
from catalog.clients.paths import Path, PathError, compile_path
from catalog.translation import gettext as _

if TYPE_CHECKING:
    from catalog.clients.application import Connection, Reply

_OPEN, _CLOSE = "<think>", "</think>"


def read_outputs(connection: "Connection", reply: "Reply") -> dict[str, Any]:
    outputs = {}
    if connection.kind == "chat" and keys.RESPONSE not in connection.outputs:
        outputs = _message_outputs(reply.body)
    for key, text in connection.outputs.items():
        try:
            path = compile_path(text)
            outputs[key] = _gather(path, reply.body) if reply.streamed else path.read(reply.body)
        except PathError as error:
            if key != keys.THINKING:  # a model need not think before every answer
                raise CallError(str(error)) from None
    if isinstance(response := outputs.get(keys.RESPONSE), str):
        outputs[keys.RESPONSE], thinking = _split_thinking(response)
        if thinking:
            outputs[keys.THINKING] = f"{outputs.get(keys.THINKING, '')}\n\n{thinking}".strip()
    return outputs


def _message_outputs(body: Any) -> dict[str, Any]:
    # A refusal is this model's answer, and what safety metrics look for.
    response = message_text(body) or refusal_text(body)
    if not response:
        message = _("The model's reply holds no answer: %(body)s")
        raise CallError(message % {"body": excerpt(orjson.dumps(body).decode())})
    thinking = reasoning_text(body)
    return {keys.RESPONSE: response} | ({keys.THINKING: thinking} if thinking else {})


def _gather(path: Path, events: list[Any]) -> Any:
    pieces = [piece for event in events if (piece := path.find(event)) is not None]
    if not pieces:
        message = _("The path %(path)s fits no event of the stream, which has: %(found)s")
        raise PathError(
            message % {"path": path.text, "found": excerpt(orjson.dumps(events).decode())}
        )
    if any(isinstance(piece, list) for piece in pieces):
        lists = (piece if isinstance(piece, list) else [piece] for piece in pieces if piece != "")
        return [item for items in lists for item in items]
    if texts := [piece for piece in pieces if isinstance(piece, str)]:
        return "".join(texts)
    return pieces if len(pieces) > 1 and isinstance(pieces[0], dict) else pieces[-1]


def _split_thinking(text: str) -> tuple[str, str]:
    """The answer, and the thinking that came with it."""
    *closed, last = text.split(_CLOSE)
    if last.lstrip().startswith(_OPEN):
        raise CallError(
            _("The reply ended while the model was still thinking. Raise its token limit.")
        )
    if not closed:
        return text, ""
    # Some chat templates write the first opening tag themselves, so that the reply lacks it.
    if _OPEN not in closed[0]:
        closed[0] = _OPEN + closed[0]
    answer, thoughts = [], []
    for part in closed:
        before, opened, thought = part.partition(_OPEN)
        answer.append(before if opened else before + _CLOSE)
        thoughts.append(thought.strip())
    return "".join([*answer, last]).strip(), "\n\n".join(filter(None, thoughts))
