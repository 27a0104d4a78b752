import csv
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reports.clusters import grouping as limits
from reports.clusters import korean
from reports.clusters.grouping import UNPLACED, Grouping, sample_of
from reports.clusters.keywords import keywords
from tests.failures.runs import bank_rows


def labels_of(texts):
    return Grouping(sample_of(texts)).place(texts)


def labelled(shared, name, column):
    with (shared / f"data/{name}.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [row["query"] for row in rows], [row[column] for row in rows]


def test_it_picks_the_number_of_clusters_itself():
    rows = bank_rows()
    labels = labels_of([row["query"] for row in rows])
    assert len(set(labels)) == 3
    assert len(set(zip(labels, (row["topic"] for row in rows), strict=True))) == 3


@pytest.mark.parametrize(
    ("name", "column", "least"),
    [
        ("ko_topics_stylekqc", "topic", 0.10),
        ("ko_intents_stylekqc", "intent", 0.90),
        ("en_topics_clinc150", "topic", 0.15),
        ("en_intents_banking77", "intent", 0.17),
    ],
)
def test_clusters_agree_with_peoples_labels_and_are_the_same_each_time(shared, name, column, least):
    from sklearn.metrics import adjusted_rand_score

    texts, truth = labelled(shared, name, column)
    labels = labels_of(texts)
    assert adjusted_rand_score(truth, labels) >= least
    assert labels == labels_of(texts)


def test_texts_outside_the_sample_join_the_cluster_worded_like_them(monkeypatch):
    monkeypatch.setattr(limits, "MAX_DRAWN", 40)
    texts = [row["query"] for row in bank_rows()] * 10
    grouping = Grouping(sample_of(iter(texts)))
    assert sample_of(texts).total() == 40
    card, new, strange = grouping.place([texts[0], "Block a stolen card", "żółć"])
    assert card == new != strange == UNPLACED


def test_texts_that_differ_only_in_numbers_are_done_once():
    sample = sample_of(f"주문번호 {n}번 환불 되나요? Order {n}" for n in range(500))
    assert list(sample.values()) == [500]


def test_a_repeated_text_is_a_cluster_even_if_like_no_other():
    labels = labels_of(["Missing fee"] * 30 + ["Invented rate"] * 20 + ["Rude"])
    assert sorted(Counter(labels).values()) == [1, 20, 30]
    assert labels[-1] == UNPLACED


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text() | st.sampled_from(["", "a b", "카드 분실", "カード", "12"]), max_size=12))
def test_any_texts_get_a_label_each_and_equal_texts_the_same(texts):
    grouping = Grouping(sample_of(texts))
    labels = grouping.place(texts)
    assert all(UNPLACED <= label < grouping.count for label in labels)
    assert len(set(zip(texts, labels, strict=True))) == len(set(texts))
    members = [grouping.members(label) for label in range(grouping.count)]
    assert all(members)
    assert len(keywords(members)) == grouping.count


@pytest.mark.parametrize(
    ("word", "stem"),
    [
        ("카드를", "카드"),
        ("수수료가", "수수료"),
        ("해외에서", "해외"),
        ("환불하고", "환불"),
        ("문의드립니다", "문의"),
        ("고양이", "고양이"),
        ("전문가", "전문가"),
        ("신용도", "신용도"),
        ("한도", "한도"),
        ("일반적인", "일반적"),
        ("원까지", None),
        ("있나요", None),
        ("어떻게", None),
        ("싶습니다", None),
        ("알려줘", None),
    ],
)
def test_a_korean_keyword_is_a_noun_without_its_particle(word, stem):
    assert korean.stems({word}).get(word) == stem


def test_keywords_are_what_sets_a_cluster_apart():
    cards = [
        "카드를 분실했는데 어떻게 하나요",
        "카드가 분실됐어요 어떻게 해요",
        "분실한 카드는 정지되나요",
    ]
    loans = ["What is the loan rate?", "How is my loan rate set?"]
    assert keywords([cards, loans]) == [["카드", "분실", "정지"], ["loan", "rate", "set"]]


def test_an_emoticon_is_no_keyword():
    assert keywords([["송금 ㅠㅠ", "송금이 ㅠㅠ ㅋㅋㅋ"]]) == [["송금"]]
