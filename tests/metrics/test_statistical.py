from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from catalog.metrics import set_value
from tests.metrics.rows import scored

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
AVERAGED = ("precision", "recall", "f1")
BINARY = {"average": "binary", "positive_label": "y"}
seeded = settings(derandomize=True, deadline=None, max_examples=60)


def rows_of(expected, predicted):
    return st.lists(st.tuples(st.sampled_from(expected), st.sampled_from(predicted)), min_size=1)


@seeded
@given(rows_of("abcd", "abce"), st.sampled_from(["macro", "micro"]))
def test_averages_equal_scikit_learn(rows, average):
    expected, predicted = zip(*rows, strict=True)
    theirs = precision_recall_fscore_support(expected, predicted, average=average)[:3]
    ours = [set_value(kind, {"average": average}, Counter(rows)) for kind in AVERAGED]
    assert ours == pytest.approx(theirs)
    accuracy = accuracy_score(expected, predicted)
    assert set_value("accuracy", {}, Counter(rows)) == pytest.approx(accuracy)


@seeded
@given(rows_of("yn", "yn"))
def test_binary_values_equal_scikit_learn_and_are_unknown_when_undefined(rows):
    theirs = precision_recall_fscore_support(
        *zip(*rows, strict=True), average="binary", pos_label="y", zero_division=float("nan")
    )[:3]
    ours = [set_value(kind, BINARY, Counter(rows)) for kind in AVERAGED]
    assert ours == [None if figure != figure else pytest.approx(figure) for figure in theirs]


@pytest.mark.parametrize("kind", ["accuracy", *AVERAGED])
def test_a_set_with_no_cases_has_no_value(kind):
    assert set_value(kind, {}, {}) is None


def test_a_value_at_its_minimum_is_not_below_it():
    # Adding 0.7 three times in floating point gives a mean of 0.6999999999999998.
    pairs = {(label, label): 7 for label in "abc"} | {("a", "b"): 3, ("b", "c"): 3, ("c", "a"): 3}
    assert set_value("recall", {}, pairs) == 0.7


def test_each_row_keeps_its_labels():
    score = scored("f1", " Spam ", "spam")
    assert (score.value, score.extras) == (0, {"expected": "spam", "predicted": "Spam"})


def test_case_can_be_ignored_in_the_positive_label_too():
    options = {"average": "binary", "positive_label": "SPAM", "ignore_case": True}
    labels = scored("f1", "Spam", "spam", **options).extras
    assert set_value("f1", options, {(labels["expected"], labels["predicted"]): 1}) == 1
