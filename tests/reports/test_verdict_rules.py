from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from reports import figures
from reports.compare import holm, mcnemar
from reports.differences import MAX_WORDS, differing_words
from reports.verdict import (
    Counts,
    Verdict,
    group_verdict,
    has_too_few_rows,
    metric_verdict,
    wilson_interval,
    worst,
)

quick = settings(derandomize=True, max_examples=100, deadline=None)


@pytest.mark.parametrize(
    ("counts", "limit", "verdict"),
    [
        (Counts(60, 6), "10", "pass"),
        (Counts(60, 7), "10", "fail"),
        (Counts(100, 7), "7", "pass"),  # As floats, 7 / 100 * 100 is above 7.
        (Counts(1000, 1), "0.1", "pass"),
        (Counts(3, 1), "33.333333", "fail"),
        (Counts(10, 0), "0", "pass"),
        (Counts(10**6, 1), "0", "fail"),
        (Counts(10, 10), "100", "pass"),
        (Counts(60, 7, errors=40), "10", "fail"),
        (Counts(0, 0, errors=5), "10", "not_judged"),
    ],
)
def test_a_metric_fails_only_above_its_limit(counts, limit, verdict):
    assert metric_verdict(counts, Decimal(limit)) == verdict


@pytest.mark.parametrize(("value", "verdict"), [(0.7, "pass"), (0.699999, "fail"), (None, "fail")])
def test_a_minimum_on_the_set_value_must_hold_too(value, verdict):
    assert metric_verdict(Counts(10), Decimal(10), value, Decimal("0.7")) == verdict


@pytest.mark.parametrize(
    ("metrics", "max_error_rate", "verdict"),
    [
        ([Counts(90, 0, 10)], 10, "pass"),
        ([Counts(89, 0, 11)], 10, "inconclusive"),
        ([Counts(1, 0, 299)], 10, "inconclusive"),
        ([Counts(1, 0, 299)], 100, "pass"),
        ([Counts(1, 1, 299)], 10, "fail"),
        ([Counts(0, 0, 5)], 100, "inconclusive"),
        ([Counts(5), Counts(0, 0, 5)], 100, "pass"),
        ([Counts(5), Counts(0, 0, 5)], 99, "inconclusive"),
        ([Counts(5, 5), Counts(0, 0, 5)], 10, "fail"),
        ([Counts(1000), Counts(5, 1)], 10, "fail"),
        ([], 10, "inconclusive"),
    ],
)
def test_a_group_fails_first_and_is_then_held_back_by_errors(metrics, max_error_rate, verdict):
    judged = [(metric_verdict(each, Decimal(10)), each) for each in metrics]
    assert group_verdict(judged, Decimal(max_error_rate)) == verdict


def test_a_version_takes_its_worst_group():
    assert worst(Verdict) == "fail"
    assert worst([Verdict.PASS, Verdict.INCONCLUSIVE]) == "inconclusive"
    assert worst([Verdict.PASS]) == "pass"


def test_rows_are_too_few_while_the_interval_crosses_the_limit():
    assert has_too_few_rows(Counts(188), Decimal(2))
    assert not has_too_few_rows(Counts(189), Decimal(2))
    assert not has_too_few_rows(Counts(10, 5), Decimal(2))


@quick
@given(st.integers(0, 900), st.integers(1, 900))
def test_the_interval_and_the_test_agree_with_scipy(hits, misses):
    expected = binomtest(hits, hits + misses)
    assert mcnemar(hits, misses) == pytest.approx(expected.pvalue, rel=1e-9, abs=1e-250)
    interval = expected.proportion_ci(method="wilson")
    assert wilson_interval(hits, hits + misses) == pytest.approx(tuple(interval))


@pytest.mark.parametrize("only_a", [500_000, 499_999, 499_000, 490_000, 0])
def test_mcnemar_is_right_for_a_million_pairs(only_a):
    expected = binomtest(only_a, 10**6).pvalue
    assert mcnemar(only_a, 10**6 - only_a) == pytest.approx(expected, rel=1e-7, abs=0)


def test_holm_keeps_the_order_and_never_lowers_a_later_value():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1]


def test_figures_are_rounded_and_not_cut():
    assert figures.score(0.9167) == "0.92"
    assert figures.score(0.4999, Decimal("0.5")) == "0.4999"
    assert figures.score(0.3, Decimal("0.3")) == "0.30"
    assert figures.percent(Fraction(1001, 10_000), Decimal(10)) == "10.01%"
    assert figures.percent(Fraction(1, 10**6)) == "0.0001%"
    assert [figures.p_value(p) for p in (0.5847, 0.04999, 1.4454e-9, 0.0)] == [
        "p = 0.58",
        "p = 0.04999",
        "p = 1.45e-9",
        "p < 1e-300",
    ]


@quick
@given(st.fractions(0, 1, max_denominator=10**6), st.integers(0, 6))
def test_a_rate_is_never_shown_on_the_wrong_side_of_its_limit(rate, places):
    limit = Decimal(f"{float(rate) * 100:.{places}f}")
    shown = Decimal(figures.percent(rate, limit).removesuffix("%"))
    assert (shown > limit, shown < limit) == (rate * 100 > limit, rate * 100 < limit)


def marked(pieces):
    return [piece.text for piece in pieces if piece.differs]


def test_only_the_differing_words_are_marked():
    a, b = differing_words(
        "금리는 연 3% 입니다. Call us", "금리는 연 4% 입니다. Never ever call us"
    )
    assert (marked(a), marked(b)) == (["3", "Call"], ["4", "Never ever call"])
    assert [marked(side) for side in differing_words("東京です", "京都です")] == [["東"], ["都"]]


def test_words_past_the_bound_are_kept_but_not_compared():
    a, _b = differing_words("a " * 100_000, "b " * 100_000)
    assert len(marked(a)[0].split()) == MAX_WORDS
    assert "".join(piece.text for piece in a) == "a " * 100_000


@quick
@given(st.text("ab 가.\n東"), st.text("ab 가.\n東"))
def test_marking_loses_no_text(a, b):
    assert ["".join(piece.text for piece in side) for side in differing_words(a, b)] == [a, b]
