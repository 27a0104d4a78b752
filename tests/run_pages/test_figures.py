from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.money import money
from runs.templatetags.run_figures import rough_time


@pytest.mark.parametrize(
    ("seconds", "shown"),
    [(0.2, "1 s"), (59.4, "59 s"), (59.6, "1 min"), (3590, "1 h 0 min"), (9000, "2 h 30 min")],
)
def test_a_time_is_rounded_to_what_can_be_known(seconds, shown):
    assert rough_time(seconds) == shown


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.decimals(min_value=Decimal("1e-12"), max_value=10**9, places=12))
def test_a_cost_is_shown_within_a_twentieth_and_so_never_as_zero(cost):
    shown = Decimal(money(cost, "USD").removeprefix("$").replace(",", ""))
    assert abs(shown - cost) <= cost / 20
