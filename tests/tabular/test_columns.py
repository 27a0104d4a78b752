import json
import unicodedata

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.tabular import as_list, column_key, fold, propose_roles
from tests.tabular.conftest import read


@pytest.mark.parametrize(
    ("header", "name"),
    [
        (" Expected Response ", "expected_response"),
        ("LLM-Answer", "response"),
        (unicodedata.normalize("NFD", "질 문"), "query"),
        (unicodedata.normalize("NFD", " 분류 A"), "분류 A"),
    ],
)
def test_headers_match_by_case_spacing_and_alias(header, name):
    assert column_key(header) == name


def test_folded_names_ignore_case_and_separators():
    assert fold("User Tier") == fold("user_tier") == fold("USER-TIER") != fold("user_tiers")


def test_an_alias_keeps_its_own_name_when_its_key_is_taken(saved):
    columns = read(saved("question,Query,정답,ground_truth\n"))[0]
    assert columns == ["question", "query", "expected_response", "ground_truth"]


def test_roles_are_metadata_unless_a_key_or_a_placeholder_says_otherwise():
    columns = ["id", "query", "expected_response", "User Tier", "topic"]
    roles = propose_roles(columns, ["user_tier", "expected_response"])
    assert list(roles.values()) == ["id", "input", "reference", "input", "metadata"]


def test_retrieved_context_is_an_output_beside_a_response_unless_a_placeholder_reads_it():
    both = ["retrieved_context", "response"]
    assert propose_roles(both[:1])["retrieved_context"] == "input"
    assert propose_roles(both)["retrieved_context"] == "output"
    assert propose_roles(both, ["contexts"])["retrieved_context"] == "input"


@pytest.mark.parametrize(
    ("cell", "items"),
    [
        (" ", []),
        (None, []),
        ("[]", []),
        ("a|b, c", ["a|b, c"]),
        ("[1] See [2]", ["[1] See [2]"]),
        ("[공지] 안내 [필독]", ["[공지] 안내 [필독]"]),
        ('["가", 1.10, {"a": 1}]', ["가", "1.10", '{"a": 1}']),
        ("['a' 'b'\n \"it's\"]", ["a", "b", "it's"]),
        ("[np.str_('a'), np.int64(3)]", ["a", "3"]),
        ("['a' ... 'z']", ["['a' ... 'z']"]),
        ("[{'text': 'a'}\n {'text': 'b'}]", ['{"text": "a"}', '{"text": "b"}']),
        (["a", 2], ["a", "2"]),
    ],
)
def test_a_list_cell_gives_its_items_and_anything_else_is_one(cell, items):
    assert as_list(cell) == items


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), max_size=8))
def test_lists_read_back_as_json_python_and_numpy_write_them(items):
    for written in (json.dumps(items), str(items), str(numpy.array(items, dtype=object))):
        assert as_list(written) == items
