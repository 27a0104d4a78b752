from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.clients.paths import PathError, compile_path, nodes

BODY = {
    "data": {"answer": "a", "none": None, "empty": []},
    "docs": [{"text": "x", "tags": [1, 2]}, {"text": "y", "tags": [3]}, {"image": "z"}],
    "결과": {"답변": "네"},
    "odd.key": {"two words": 0},
}
JSON = st.recursive(
    st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("$", BODY),
        (" $.data.answer ", "a"),
        (".data.answer", "a"),
        ("docs[0].text", "x"),
        ("docs.1.text", "y"),
        ("docs[-1].image", "z"),
        ("docs[*].text", ["x", "y"]),
        ("docs[].tags[*]", [1, 2, 3]),
        ("data.empty[*].text", []),
        ("결과.답변", "네"),
        ('["odd.key"].two words', 0),
        ("$['odd.key']['two words']", 0),
    ],
)
def test_paths_work_as_people_type_them(text, value):
    assert compile_path(text).read(BODY) == value


@pytest.mark.parametrize(
    "text", ["", "a..b", "a.", "a[", "a[x]", "a[0]b", '["a]', r'["\x"]', "{{a}}"]
)
def test_a_malformed_path_is_refused(text):
    with pytest.raises(PathError, match="is not a path"):
        compile_path(text)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("data.anser", 'At data it has: {"answer": "a"'),
        ("data.none", "At data.none it has: null"),
        ("data.answer[0]", 'At data.answer it has: "a"'),
        ("docs[3]", "At docs it has: ["),
        ("docs[*].body", 'At docs[0] it has: {"text"'),
    ],
)
def test_a_path_that_does_not_fit_says_what_the_reply_has_there(text, found):
    with pytest.raises(PathError) as caught:
        compile_path(text).read(BODY)
    assert text in str(caught.value)
    assert found in str(caught.value)


def test_picking_one_passage_offers_all_of_them():
    node = next(node for node in nodes(BODY) if node.value == "y")
    assert (node.path, node.path_of_all) == ("docs[1].text", "docs[*].text")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(JSON)
def test_every_picked_path_leads_back_to_its_node(body):
    for node in nodes(body):
        assert compile_path(node.path).read(body) == node.value


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(["docs", "text", "[0]", "[*]", *"$.[]*'\"\\-1 "])).map("".join))
def test_any_text_gives_a_value_or_a_path_error(text):
    with suppress(PathError):
        assert compile_path(text).read(BODY) is not None
