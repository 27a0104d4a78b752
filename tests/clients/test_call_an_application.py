import asyncio
import dataclasses
import json
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.clients.application import ApplicationClient, Connection, compile_request
from catalog.clients.errors import Failure
from catalog.clients.http import open_session
from catalog.clients.template import placeholders
from tests.clients.calling import error_of, outputs_from, send, sending
from tests.loopback import answering, chat_completion, serving

AWKWARD = '그가 "안녕"\r\n{{other}} \\1 50% a&b=c/d?#+'
TURNS = [{"role": "user", "content": "안녕"}, {"role": "assistant", "content": "네"}]


def request_sent(inputs, path="", **connection):
    with serving(answering(chat_completion("ok"))) as server:
        send(server.url + path, inputs, **connection)
    return server.calls[0]


def test_awkward_text_arrives_whole_in_body_url_and_header():
    call = request_sent(
        {"query": AWKWARD, "other": "never"},
        "/질문/{{query}}?q={{ query }}&fixed=a%20b c",
        headers={"X-Question": "{{query}}"},
        body={"q": "{{query}}", "more": ["Q: {{query}}", 1, None]},
    )
    assert call.body == {"q": AWKWARD, "more": [f"Q: {AWKWARD}", 1, None]}
    assert dict(call.query) == {"q": AWKWARD, "fixed": "a b c"}
    assert call.path == f"/질문/{AWKWARD}"
    assert unquote(call.headers["X-Question"]) == AWKWARD


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_any_text_survives_rendering(text):
    connection = Connection(
        url="http://a.test/?q={{query}}", headers={"Q": "{{query}}"}, body=["{{query}}"]
    )
    request = compile_request(connection, {})({"query": text})
    assert json.loads(request.body) == [text]
    assert (request.url.host, dict(request.url.query)) == ("a.test", {"q": text})
    assert request.headers["Q"].isprintable()
    assert unquote(request.headers["Q"]) == text


@pytest.mark.parametrize(
    ("cell", "sent"),
    [
        (json.dumps(TURNS), TURNS),
        (str(TURNS), TURNS),
        ("['a', \"it's\"]", ["a", "it's"]),
        ('{"tier": 2}', {"tier": 2}),
        ("[]", []),
        *(
            (text, text)
            for text in ["007", "true", "123", "null", "", "[공지] 안내 [필독]", "{oops"]
        ),
    ],
)
def test_a_whole_placeholder_sends_lists_and_objects_as_such(cell, sent):
    body = {"history": "{{history}}", "query": "{{query}}", "inside": "={{history}}"}
    call = request_sent({"history": cell, "query": cell}, body=body)
    assert call.body == {"history": sent, "query": cell, "inside": f"={cell}"}


def test_placeholders_match_whatever_their_case_spacing_or_alias():
    body = ["{{질문}}", "{{Question}}", "{{customer_id}}"]
    assert request_sent({"query": "q", "Customer ID": "7"}, body=body).body == ["q", "q", "7"]


def test_placeholders_are_listed_from_every_part():
    connection = Connection(
        url="http://a.test/{{a}}", headers={"H": "{{ b }}"}, body={"{{c}}": ["{{질문}}"]}
    )
    assert placeholders(connection) == {"a", "b", "c", "query"}
    assert placeholders(Connection(kind="chat", system_prompt="{{tone}}")) == {"tone", "query"}
    assert Connection(**json.loads(json.dumps(dataclasses.asdict(connection)))) == connection


def test_a_placeholder_with_no_column_is_named():
    error = error_of(request_sent, {"query": "q"}, body="{{qeury}}")
    assert "{{qeury}}" in error.message


@pytest.mark.parametrize("url", ["http://{{query}}/", "http://a.test{{query}}", "{{query}}"])
def test_a_row_cannot_choose_the_host(url):
    assert "host" in error_of(send, url, {"query": "b.test"}).message


@pytest.mark.parametrize(
    ("body", "content_type", "response"),
    [
        ('{"a": "똠방각하"}'.encode("cp949"), "application/json; charset=EUC-KR", "똠방각하"),
        ('\ufeff{"a": "답"}', "application/json", "답"),
        ('{"a": "답"}', "text/plain", "답"),
        (r'{"a": "x\u0000y"}', "application/json", "x\ufffdy"),
        (r'{"a": "x\ud83d", "score": NaN}', "application/json", "x\ufffd"),
        ('{"a": ""}', "application/json", ""),
    ],
)
def test_json_is_read_as_servers_really_write_it(body, content_type, response):
    outputs = outputs_from(sending(body, content_type), outputs={"response": "a"})
    assert outputs == {"response": response}


@pytest.mark.parametrize("text", ["007", "1.50", "true", "[1] 참고", '{"a":  1}'])
def test_a_plain_reply_stays_text(text):
    assert outputs_from(sending(text), outputs={"response": "$"}) == {"response": text}


@pytest.mark.parametrize(
    "body", ['{"answer": null}', '{"text": "hi"}', '{"answer": "cut', "[" * 5000]
)
def test_a_reply_without_the_output_is_an_error(body):
    error = error_of(
        outputs_from, sending(body, "application/json"), outputs={"response": "answer"}
    )
    assert error.failure == Failure.PERMANENT


@pytest.mark.parametrize(
    ("text", "outputs"),
    [
        ("<think>draft</think>\n답", {"response": "답", "thinking": "draft"}),
        ("draft</think>답", {"response": "답", "thinking": "draft"}),
        ("<think>a</think>1<think>b</think>2", {"response": "12", "thinking": "a\n\nb"}),
        ("<think>\n\n</think>답", {"response": "답"}),
        (" Use a <think> tag ", {"response": " Use a <think> tag "}),
    ],
)
def test_thinking_is_kept_apart_from_the_answer(text, outputs):
    assert outputs_from(sending(text), outputs={"response": "$"}) == outputs


def test_thinking_that_never_ends_is_no_answer():
    error = error_of(outputs_from, sending("<think>The answer may be"), outputs={"response": "$"})
    assert "still thinking" in error.message


def test_a_chat_model_gets_its_prompt_message_and_key():
    chat = {
        "kind": "chat",
        "model": "m",
        "system_prompt": "Be {{tone}}",
        "message_template": "Q: {{query}}",
    }
    call = request_sent(
        {"query": "왜?", "tone": "kind"}, "/v1", secrets={"api_key": "sk-1"}, **chat
    )
    assert (call.path, call.headers["Authorization"]) == ("/v1/chat/completions", "Bearer sk-1")
    messages = [{"role": "system", "content": "Be kind"}, {"role": "user", "content": "Q: 왜?"}]
    assert call.body == {"model": "m", "messages": messages}


def test_a_chat_model_can_be_sent_a_whole_conversation():
    call = request_sent({"turns": json.dumps(TURNS)}, kind="chat", message_template="{{turns}}")
    assert call.body["messages"] == TURNS


@pytest.mark.parametrize(
    ("body", "outputs"),
    [
        (chat_completion("답", reasoning_content="음"), {"response": "답", "thinking": "음"}),
        (chat_completion(None, refusal="I cannot help."), {"response": "I cannot help."}),
    ],
)
def test_a_chat_model_needs_no_output_paths(body, outputs):
    assert outputs_from(answering(body), kind="chat") == outputs


def test_a_chat_model_that_says_nothing_is_an_error():
    assert "no answer" in error_of(outputs_from, answering({}), kind="chat").message


def test_one_session_limits_no_calls_and_carries_no_cookies_between_rows(network):
    network.names = {"app.test": ["127.0.0.1"]}
    all_arrived = asyncio.Event()

    async def handler(request):
        if len(server.calls) == 120:
            all_arrived.set()
        await all_arrived.wait()
        return await answering({}, headers={"Set-Cookie": "conversation=1"})(request)

    async def call(url):
        async with open_session() as session:
            client = ApplicationClient(Connection(url=url, timeout=20), {}, session)
            await asyncio.gather(*(client.send({}) for _ in range(120)))
            await client.send({})

    with serving(handler) as server:
        asyncio.run(call(server.url.replace("127.0.0.1", "app.test")))
    assert server.peak_in_flight == 120
    assert "Cookie" not in server.calls[-1].headers
