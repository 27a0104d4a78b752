import json
import socket

import pytest

from catalog.metrics import OptionsError, ScoreError, check_options
from tests.metrics.rows import scored, value

DRAFT_7 = "http://json-schema.org/draft-07/schema#"
ORDER = {
    "type": "object",
    "properties": {"id": {"$ref": "#/$defs/id"}, "tags": {"uniqueItems": True}},
    "patternProperties": {"^x-": {"type": "integer"}},
    "additionalProperties": False,
    "required": ["id"],
    "$defs": {"id": {"type": "string", "pattern": r"^\p{Hangul}\d+$"}},
}
RUNAWAY, BAIT = "^(a|aa)+$", "a" * 80 + "!"


@pytest.mark.parametrize(
    ("response", "score"),
    [
        ('{"id": "가1"}', 1),
        ({"id": "가1", "x-count": 2, "tags": [{"a": 1}, {"a": True}]}, 1),
        ({"id": "a1"}, 0),
        ({"id": "가1", "x-count": "two"}, 0),
        ({"id": "가1", "other": 1}, 0),
        ({"id": "가1", "tags": [{"a": 1, "b": 2}, {"b": 2.0, "a": 1}]}, 0),
        ({}, 0),
        ('{"id": "가1"', 0),
        (None, 0),
    ],
)
def test_text_and_parsed_outputs_are_checked_alike(response, score):
    assert value("json_schema", response, schema=json.dumps(ORDER)) == score


def test_the_reason_says_where_the_response_is_wrong():
    assert "$.id" in scored("json_schema", {"id": 1}, schema=ORDER).reason


def test_without_a_schema_any_real_json_passes():
    assert [value("json_schema", text) for text in ("[1]", "NaN", "{'a': 1}", "")] == [1, 0, 0, 0]


def test_a_code_block_passes_only_when_allowed():
    block = "```json\n{}\n```"
    assert value("json_schema", block) == 0
    assert value("json_schema", block, allow_code_block=True) == 1


def test_the_schemas_own_draft_applies():
    schema = {"$schema": DRAFT_7, "items": [{"type": "string"}], "additionalItems": False}
    assert [value("json_schema", items, schema=schema) for items in (["a"], ["a", "b"])] == [1, 0]


@pytest.mark.parametrize(
    "schema",
    [
        "{",
        "3",
        '{"type": "text"}',
        '{"pattern": "("}',
        '{"$ref": "#/missing"}',
        '{"$schema": 1}',
        '{"$ref": "#/required/x", "required": ["a"]}',
        "[" * 5000,
    ],
    ids=lambda schema: schema[:20],
)
def test_a_bad_schema_is_refused(schema):
    with pytest.raises(OptionsError) as raised:
        check_options("json_schema", {"schema": schema})
    assert raised.value.field == "schema"


def test_a_remote_reference_is_refused_without_being_fetched():
    with socket.create_server(("127.0.0.1", 0)) as server:
        remote = {"$ref": f"http://127.0.0.1:{server.getsockname()[1]}/schema.json"}
        for schema in (remote, {"items": remote}, {"$ref": "#/parts/a", "parts": {"a": remote}}):
            with pytest.raises(OptionsError, match="part of this schema"):
                check_options("json_schema", {"schema": schema})
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def doubling_references(depth):
    steps = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(depth)}
    return {"$ref": "#/$defs/d0", "$defs": steps | {f"d{depth}": {}}}


@pytest.mark.parametrize(
    ("schema", "response"),
    [
        ({"$schema": DRAFT_7, "items": {"$ref": "#"}, "pattern": RUNAWAY}, [BAIT]),
        ({"patternProperties": {RUNAWAY: {}}}, {BAIT: 1}),
        ({"additionalProperties": False, "patternProperties": {RUNAWAY: {}}}, {BAIT: 1}),
        ({"$ref": "#"}, {}),
        (doubling_references(40), {}),
    ],
)
def test_a_runaway_schema_is_an_error(schema, response):
    with pytest.raises(ScoreError, match="too long"):
        value("json_schema", response, schema=schema)
