import statistics
from collections import Counter
from decimal import Decimal
from fractions import Fraction

import pytest
from django.utils import translation
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.money import money
from catalog.prices import Prices, Tokens
from usage.distribution import OUTLIER_BINS, USUAL_BINS, Distribution, describe
from usage.formats import duration
from usage.rows import as_money, unit_costs

quick = settings(derandomize=True, deadline=None, max_examples=150)
amounts = st.lists(st.integers(0, 50) | st.integers(0, 10**18), min_size=2, max_size=60)
prices = st.decimals(0, 10**8, places=6)
counts = st.integers(0, 2**31 - 1)


@quick
@given(amounts)
def test_percentiles_equal_the_standard_librarys(values):
    cuts = statistics.quantiles(map(Fraction, values), n=100, method="inclusive")
    found = describe(Counter(values))
    assert (found.median, found.p95) == (cuts[49], cuts[94])
    assert found.fence == cuts[74] + Fraction(3, 2) * (cuts[74] - cuts[24])
    assert Distribution.from_json(found.as_json()) == found


@quick
@given(amounts)
def test_each_value_is_in_one_bin_and_only_outliers_are_in_the_orange_ones(values):
    found = describe(Counter(values))
    assert len(found.bins) <= USUAL_BINS + OUTLIER_BINS
    for each in found.bins:
        assert each.rows == sum(each.low <= value < each.below for value in values)
    for value in values:
        [its_bin] = [each for each in found.bins if each.low <= value < each.below]
        assert its_bin.is_outlier == (value > found.fence)


def test_one_row_is_its_own_median_and_no_outlier():
    found = describe({7: 1})
    assert (found.median, found.p95, found.outliers) == (7, 7, 0)


@quick
@given(prices, prices, st.none() | prices, counts, counts, counts)
def test_a_rows_whole_number_cost_is_its_decimal_cost(a, b, c, fresh, received, cached):
    tokens = Tokens(fresh + cached, received, cached)
    units = sum(unit * n for unit, n in zip(unit_costs(Prices(a, b, c)), tokens, strict=True))
    assert as_money(units) == Prices(a, b, c).cost(tokens)


@pytest.mark.parametrize(
    ("amount", "currency", "english", "korean"),
    [
        ("0", "USD", "$0.00", "$0.00"),
        ("0.000000012345", "USD", "$0.00000001235", "$0.00000001235"),
        ("0.4125", "USD", "$0.4125", "$0.4125"),
        ("0.5", "USD", "$0.50", "$0.50"),
        ("1234.565", "USD", "$1,234.57", "$1,234.57"),
        ("1234567.5", "KRW", "₩1,234,568", "1,234,568원"),
        ("0.045", "KRW", "₩0.045", "0.045원"),
        ("12", "CHF", "12.00 CHF", "12.00 CHF"),
    ],
)
def test_money_has_its_local_form_and_a_small_amount_is_not_zero(amount, currency, english, korean):
    for language, expected in (("en", english), ("ko", korean)):
        with translation.override(language):
            assert money(Decimal(amount), currency) == expected


def test_time_is_shown_in_the_unit_that_suits_it():
    with translation.override("en"):
        shown = [duration(each) for each in (Decimal("0.4"), 999, 1250, 150_000, 9_000_000)]
    assert shown == ["0.4 ms", "999 ms", "1.25 s", "2.5 min", "2.5 h"]
