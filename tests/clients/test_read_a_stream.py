import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.clients.errors import Failure
from catalog.clients.events import read_events
from catalog.clients.redaction import Redactor
from tests.clients.calling import error_of, outputs_from, sending, streaming

TEXT = {"stream": True, "outputs": {"response": "t"}}


def events(*values):
    return [f"data: {json.dumps(value, ensure_ascii=False)}\n\n" for value in values]


def delta(text, finish_reason=None):
    return {"choices": [{"delta": {"content": text}, "finish_reason": finish_reason}]}


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_stream_may_be_split_at_any_byte(line_end):
    text = (
        "\ufeff: hello\n\n" + "".join(events({"t": "환\u2028"}, {"t": "불"})) + "data: [DONE]\n\n"
    )
    chunks = [bytes([byte]) for byte in text.replace("\n", line_end).encode()]
    assert outputs_from(streaming(*chunks), **TEXT) == {"response": "환\u2028불"}


def test_text_is_appended_lists_are_extended_and_other_events_skipped():
    handler = streaming(*events({"d": ["a"]}, {"t": "ha"}, {"t": None}, {"t": "ha", "d": ["b"]}))
    outputs = outputs_from(handler, outputs={"response": "t", "retrieved_context": "d"})
    assert outputs == {"response": "haha", "retrieved_context": ["a", "b"]}


def test_plain_pieces_keep_their_spaces_digits_and_line_breaks():
    pieces = ["data:Pay", "data:  1.50", "event: ping\ndata: ping", "data: [1]", "data\ndata: 007"]
    handler = streaming(*(f"{piece}\n\n" for piece in pieces), "data: [DONE]")
    assert outputs_from(handler, outputs={"response": "$"}) == {"response": "Pay 1.50[1]\n007"}


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), min_size=1))
def test_any_text_survives_a_stream(pieces):
    values = [{"t": piece} for piece in pieces]
    assert read_events("".join(events(*values)), Redactor([])) == values


@pytest.mark.parametrize(
    "handler",
    [
        streaming(*events({"t": "a"}), hang_up=True),
        streaming(*events({"t": "a"}), 'data: {"t": "b'),
        streaming(*events({"t": "a"}), "dat"),
        streaming(*events({"t": "a"}), "event: error\ndata: overloaded\n\n"),
        streaming(*events({"t": "a"}, {"error": {"message": "overloaded"}}), "data: [DONE]\n\n"),
        streaming(*events({"t": "a"}, delta("a"))),
        streaming(*events({"type": "message_start"}, {"t": "a"})),
    ],
)
def test_a_broken_stream_is_an_error_and_not_a_short_answer(handler):
    assert error_of(outputs_from, handler, **TEXT).failure == Failure.TRANSIENT


def test_a_finish_reason_ends_a_stream_as_well_as_done():
    handler = streaming(*events(delta("<think>a</th"), delta("ink>b"), delta(None, "stop")))
    outputs = outputs_from(handler, outputs={"response": "choices[0].delta.content"})
    assert outputs == {"response": "b", "thinking": "a"}


def test_a_path_that_fits_no_event_shows_what_came():
    assert '"token"' in error_of(outputs_from, streaming(*events({"token": "a"})), **TEXT).message


def test_a_reply_that_is_no_stream_says_so():
    assert "no server-sent events" in error_of(outputs_from, sending("Hello"), **TEXT).message
