import pytest

from tests.tabular.conftest import read, refusal


def test_values_keep_their_written_form_and_columns_are_the_union_of_keys(saved):
    path = saved(
        '{"id": 1.10, "question": "a\\u0000\\ud800", "contexts": ["문서", 1e3, {"k": null}]}\n\n'
        '{"id": 12345678901234567890, "question": null, "late": true}\n'
    )
    assert read(path) == [
        ["id", "query", "retrieved_context", "late"],
        ["1.10", "a\ufffd\ufffd", '["문서", 1e3, {"k": null}]', ""],
        ["12345678901234567890", "", "", "true"],
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a": 1}\n{"a": \n', "Line 2 is not a JSON object"),
        ('{"a": 1}\n[1]\n', "Line 2 is not a JSON object"),
        ('{"a": ' + "[" * 5000 + "]" * 5000 + "}", "Line 1 is not a JSON object"),
        ('{"a": 1, "a": 2}\n', "the key “a” twice"),
        ('{"query": 1}\n{"Query": 2}\n', "“query” and “Query” in row 2"),
        ('[\n{"a": 1}\n]', "one JSON array"),
        ('{"a": "' + "x" * 1_000_001 + '"}', "Row 1, column a is longer"),
    ],
    ids=range(7),
)
def test_a_faulty_line_is_named(saved, content, message):
    assert message in refusal(saved(content))
