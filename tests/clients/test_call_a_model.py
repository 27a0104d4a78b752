import base64
import json
import subprocess
import sys
from array import array

import pytest

from catalog.clients.errors import Failure
from catalog.prices import Tokens
from tests.clients.calling import QUESTION, chat, error_of, sending, with_model
from tests.loopback import answering, chat_completion, serving

SCHEMA = {"type": "object", "properties": {"verdict": {"type": "string"}}}
OK = answering(chat_completion({"verdict": "yes"}))


def test_only_what_the_user_set_is_sent(monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "BASE_URL"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Extra: ambient")
    with serving(OK) as server:
        completion = chat(f"{server.url}/v1/", parameters={"temperature": 0, "max_tokens": None})
    [call] = server.calls
    assert call.path == "/v1/chat/completions"
    assert call.body == {"model": "judge", "messages": QUESTION, "temperature": 0}
    assert "Authorization" not in call.headers
    assert "ambient" not in str(call.headers)
    assert (completion.text, completion.problem) == ('{"verdict": "yes"}', "")
    assert completion.tokens == Tokens(10, 5)


@pytest.mark.parametrize("route", ["", "/chat/completions"])
def test_an_azure_deployment_keeps_its_api_version_and_gets_its_key_header(route):
    with serving(OK) as server:
        chat(
            f"{server.url}/openai/deployments/d{route}?api-version=2024-10-21", api_key="azure-key"
        )
    [call] = server.calls
    assert call.path == "/openai/deployments/d/chat/completions"
    assert (dict(call.query), call.headers["api-key"]) == (
        {"api-version": "2024-10-21"},
        "azure-key",
    )


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (chat_completion('{"score": 0.', finish_reason="length"), "cut off"),
        (chat_completion("", finish_reason="content_filter"), "content filter"),
        (chat_completion(None, refusal="No."), "refused"),
        (chat_completion(" "), "empty"),
        (chat_completion("{}"), "empty"),
    ],
)
def test_an_unusable_reply_comes_back_with_its_cause_and_cost(body, cause):
    with serving(answering(body)) as server:
        completion = chat(server.url)
    assert cause in completion.problem
    assert (json.loads(completion.raw), completion.tokens) == (body, Tokens(10, 5))


@pytest.mark.parametrize("body", [{}, [], None, {"choices": None}, {"choices": [1], "usage": 1}])
def test_a_reply_of_another_shape_is_a_problem_of_unknown_cost(body):
    with serving(answering(body)) as server:
        completion = chat(server.url)
    assert "empty" in completion.problem
    assert completion.tokens is None


def test_a_web_page_instead_of_a_reply_points_at_the_base_url():
    with serving(sending("<html>Sign in</html>", "text/html")) as server:
        assert "base URL" in error_of(chat, server.url).message


def test_an_error_sent_with_200_is_an_error():
    with serving(answering({"error": {"code": "insufficient_quota"}})) as server:
        assert error_of(chat, server.url).failure == Failure.QUOTA_SPENT


def test_reasoning_that_shows_only_in_the_total_is_counted():
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 115}
    usage["prompt_tokens_details"] = {"cached_tokens": 4}
    with serving(answering(chat_completion("ok") | {"usage": usage})) as server:
        assert chat(server.url).tokens == Tokens(10, 105, 4)


async def without_schemas(request):
    if (await request.json())["response_format"]["type"] == "json_schema":
        return await answering({"error": "response_format json_schema is unavailable"}, 400)(
            request
        )
    return await OK(request)


def test_a_server_without_json_schema_is_found_out_once():
    messages = [{"role": "system", "content": "Judge."}, *QUESTION]

    async def twice(client):
        return [await client.chat(messages, SCHEMA) for _ in range(2)]

    with serving(without_schemas) as server:
        assert [completion.problem for completion in with_model(server.url, twice)] == ["", ""]
    first, second, third = (call.body for call in server.calls)
    assert first["response_format"]["json_schema"]["schema"] == SCHEMA
    assert second == third
    assert second["response_format"] == {"type": "json_object"}
    system, *rest = second["messages"]
    assert system["content"].startswith("Judge.")
    assert (json.loads(system["content"].splitlines()[-1]), rest) == (SCHEMA, QUESTION)
    assert messages[0]["content"] == "Judge."


@pytest.mark.parametrize(
    ("handler", "json_mode"),
    [(without_schemas, "json_schema"), (answering({"error": "context too long"}, 400), "auto")],
)
def test_nothing_else_switches_the_json_mode(handler, json_mode):
    with serving(handler) as server:
        assert error_of(chat, server.url, SCHEMA, json_mode=json_mode).status == 400
    assert len(server.calls) == 1


def embed(*items):
    data = [{"index": index, "embedding": vector} for index, vector in items]
    with serving(answering({"data": data, "usage": {"prompt_tokens": 3}})) as server:
        return with_model(server.url, lambda client: client.embed(["a", "b"]))


def test_embeddings_come_back_in_input_order():
    embeddings = embed((1, [0, 1]), (0, base64.b64encode(array("f", [0.5, 2])).decode()))
    assert embeddings.vectors == [array("f", [0.5, 2]), array("f", [0, 1])]
    assert embeddings.tokens == Tokens(3, 0)


@pytest.mark.parametrize(
    "second",
    [
        (0, [1, 2]),
        (1, [1]),
        (1, []),
        (1, None),
        (1, [0, 0]),
        (1, [float("nan"), 1]),
        (1, [1e99, 1]),
    ],
)
def test_unusable_embeddings_are_an_error(second):
    assert "usable embedding" in error_of(embed, (0, [1, 2]), second).message


def test_importing_the_clients_loads_neither_the_sdk_nor_django():
    code = "import sys, catalog.clients.application; print({'openai', 'django'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
