import asyncio
import gzip
import time
from email.utils import formatdate

import pytest
from aiohttp import web

from catalog.clients.errors import Failure
from tests.clients.calling import chat, error_of, outputs_from, send, sending, streaming
from tests.loopback import answering, chat_completion, serving

SECRET = 'sk-live/9f8e+7d"6c=5b'
both_clients = pytest.mark.parametrize("call", [send, chat])


@both_clients
@pytest.mark.parametrize(
    ("status", "body", "failure"),
    [
        (400, "bad request", Failure.PERMANENT),
        (400, "API_KEY_INVALID", Failure.KEY_REJECTED),
        (400, "Your credit balance is too low", Failure.QUOTA_SPENT),
        (401, "who are you", Failure.KEY_REJECTED),
        (402, "pay", Failure.QUOTA_SPENT),
        (403, "Invalid API key", Failure.KEY_REJECTED),
        (403, "Blocked: the prompt asks for an API key", Failure.PERMANENT),
        (404, "없는 주소", Failure.PERMANENT),
        (408, "slow", Failure.TRANSIENT),
        (429, "Token rate limit exceeded. Request a quota increase.", Failure.RATE_LIMITED),
        (429, "insufficient_quota", Failure.QUOTA_SPENT),
        (503, "down", Failure.TRANSIENT),
    ],
)
def test_an_error_keeps_its_kind_status_and_body_after_one_attempt(call, status, body, failure):
    with serving(answering({"error": body}, status)) as server:
        error = error_of(call, server.url)
    assert (error.failure, error.status, len(server.calls)) == (failure, status, 1)
    assert str(status) in error.message
    assert body in error.message


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "7"}, 7),
        ({"Retry-After": "1", "retry-after-ms": "250"}, 0.25),
        ({"Retry-After": "Sun, 06 Nov 1994 08:49:37 GMT"}, 0),
        ({"Retry-After": "nan"}, None),
        ({"Retry-After": "-1"}, None),
        ({}, None),
    ],
)
def test_retry_after_is_read(headers, seconds):
    with serving(answering({}, 429, headers)) as server:
        assert error_of(chat, server.url).retry_after == seconds


def test_retry_after_may_be_a_date():
    headers = {"Retry-After": formatdate(time.time() + 600, usegmt=True)}
    with serving(answering({}, 503, headers)) as server:
        assert 500 < error_of(send, server.url).retry_after <= 600


@both_clients
def test_the_deadline_covers_a_reply_that_trickles_for_ever(call):
    async def trickle(request):
        response = web.StreamResponse()
        await response.prepare(request)
        while True:
            await response.write(b" ")
            await asyncio.sleep(0.01)

    with serving(trickle) as server:
        error = error_of(call, server.url, timeout=0.1)
    assert error.failure == Failure.TRANSIENT
    assert "0.1 seconds" in error.message


@both_clients
def test_the_size_cap_counts_decompressed_bytes(call):
    packed = gzip.compress(b" " * 33 * 2**20, 1)
    with serving(sending(packed, **{"Content-Encoding": "gzip"})) as server:
        error = error_of(call, server.url)
    assert error.failure == Failure.PERMANENT
    assert "32 MB" in error.message


@both_clients
def test_an_unknown_host_is_named(call):
    error = error_of(call, "http://nowhere.test/")
    assert error.failure == Failure.TRANSIENT
    assert "nowhere.test" in error.message


@pytest.mark.parametrize(
    "echo",
    [
        f"Bearer {SECRET}",
        SECRET,
        r'{"echo": "sk-live\/9f8e+7d\"6c=5b"}',
        r'{"echo": "\u0073k-live/9f8e\u002B7d\u00226c\u003d5b"}',
        r'{"sk-live/9f8e+7d\"6c=5b": 1}',
        "?key=sk-live%2F9f8e%2B7d%226c%3D5b",
        "?key=sk-live%2f9f8e%2b7d%226c%3d5b",
    ],
)
def test_an_echoed_secret_is_in_no_reply_or_error(echo):
    secrets = {"Authorization": f"Bearer {SECRET}"}
    with serving(sending(echo)) as good, serving(sending(echo, status=401)) as bad:
        seen = [
            str(send(good.url, secrets=secrets).body),
            error_of(send, bad.url, secrets=secrets).message,
            error_of(chat, bad.url, api_key=SECRET).message,
        ]
    assert good.calls[0].headers["Authorization"] == f"Bearer {SECRET}"
    for text in seen:
        assert "[secret]" in text
        assert "9f8e" not in text


def test_a_secret_is_blanked_before_the_body_is_shortened():
    with serving(sending("x" * 490 + SECRET, status=500)) as server:
        assert "sk-live" not in error_of(send, server.url, secrets={"X-Key": SECRET}).message


def test_a_secret_streamed_in_pieces_is_blanked():
    handler = streaming('data: {"t": "key sk-abc"}\n\n', 'data: {"t": "defgh, done"}\n\n')
    outputs = outputs_from(handler, {"X-Key": "sk-abcdefgh"}, outputs={"response": "t"})
    assert outputs == {"response": "key [secret], done"}


def test_a_secret_is_blanked_in_a_completion():
    with serving(answering(chat_completion(f"Yours is {SECRET}"))) as server:
        assert chat(server.url, api_key=SECRET).text == "Yours is [secret]"


def test_a_secret_that_cannot_be_a_header_is_not_quoted():
    with serving(answering({})) as server:
        error = error_of(send, server.url, secrets={"X-Key": "first-half\nsecond-half"})
    assert error.failure == Failure.PERMANENT
    assert "half" not in error.message


def test_a_stand_in_key_changes_no_answer():
    with serving(answering(chat_completion("The cart is EMPTY"))) as server:
        assert chat(server.url, api_key="EMPTY").text == "The cart is EMPTY"
