from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.clients.paths import PathError
from catalog.clients.tokens import TokenPaths, check_token_path, suggest_token_paths
from catalog.prices import Prices, Tokens

CHAT = {
    "prompt_tokens": 100,
    "completion_tokens": 50,
    "total_tokens": 150,
    "prompt_tokens_details": {"cached_tokens": 60},
    "completion_tokens_details": {"reasoning_tokens": 30},
}
RESPONSES = {
    "input_tokens": 100,
    "output_tokens": 50,
    "input_tokens_details": {"cached_tokens": 60},
}
ANTHROPIC = {"input_tokens": 15, "cache_creation_input_tokens": 25, "cache_read_input_tokens": 60}
GEMINI = {
    "promptTokenCount": 100,
    "cachedContentTokenCount": 60,
    "candidatesTokenCount": 20,
    "thoughtsTokenCount": 30,
}
ANTHROPIC_START = {"message": {"usage": ANTHROPIC | {"output_tokens": 1}}}
PRICE = st.decimals(0, 10**12, places=18)
COUNT = st.integers(0, 10**12)


@pytest.mark.parametrize(
    "body",
    [
        {"usage": CHAT},
        {"usage": CHAT | {"completion_tokens": 20}},
        {"결과": {"usage": RESPONSES}},
        {"usage": ANTHROPIC | {"output_tokens": 50}},
        {"usageMetadata": GEMINI},
        [{"usage": None}, {"usage": CHAT}],
        [{"response": {"usage": RESPONSES}}],
        [ANTHROPIC_START, {"usage": {"output_tokens": 50}}],
        [ANTHROPIC_START, {"usage": ANTHROPIC | {"output_tokens": 50}}],
        [{"usageMetadata": GEMINI | {"candidatesTokenCount": 3}}, {"usageMetadata": GEMINI}],
    ],
)
def test_suggested_paths_count_each_providers_tokens_once(body):
    streamed = isinstance(body, list)
    assert suggest_token_paths(body, streamed).read(body, streamed) == Tokens(100, 50, 60)


def test_paths_suggested_from_an_uncached_reply_still_count_the_cache():
    paths = suggest_token_paths({"usage": {"input_tokens": 1, "output_tokens": 1}})
    assert paths.read({"usage": ANTHROPIC | {"output_tokens": 50}}) == Tokens(100, 50, 60)


@pytest.mark.parametrize("body", ["text", {"answer": "a"}, {"usage": {"prompt_tokens": None}}])
def test_nothing_is_suggested_without_counts(body):
    assert suggest_token_paths(body) is None


@pytest.mark.parametrize("count", [None, -1, 1.5, True, "many", {}, [], 10**12])
def test_a_count_that_does_not_fit_is_unknown_and_not_zero(count):
    assert TokenPaths("i", "o").read({"i": count, "o": 1}) is None


def test_more_cached_than_input_does_not_fit():
    assert TokenPaths("i", "o", "c").read({"i": 5, "o": 1, "c": 6}) is None


def test_a_sum_skips_absent_terms_and_adds_up_lists():
    paths = TokenPaths('["a+b"] + absent + steps[*].n', "o", "absent")
    assert paths.read({"a+b": "3", "steps": [{"n": 1}, {"n": 2.0}], "o": 0}) == Tokens(6, 0, 0)


@pytest.mark.parametrize("text", ["a +", "+ a", "a + b[", "a..b"])
def test_a_malformed_sum_is_refused(text):
    with pytest.raises(PathError):
        check_token_path(text)


def test_cached_tokens_take_their_own_price_or_else_the_input_price():
    tokens = Tokens(1000, 100, 600)
    assert Prices(Decimal("2.5"), Decimal(10), None).cost(tokens) == Decimal("0.0035")
    assert Prices(Decimal("2.5"), Decimal(10), Decimal(0)).cost(tokens) == Decimal("0.002")


def test_a_missing_price_is_unknown_and_a_zero_price_is_free():
    assert Prices(Decimal(1), None, None).cost(Tokens(1, 1)) is None
    assert not Prices(Decimal(1), None, None).known
    assert Prices(Decimal(0), Decimal(0), None).known


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.tuples(PRICE, PRICE, PRICE), COUNT, COUNT, COUNT)
def test_cost_is_exact(prices, fresh, output, cached):
    parts = zip(prices, (fresh, output, cached), strict=True)
    expected = sum(Fraction(price) * count for price, count in parts) / 10**6
    assert Fraction(Prices(*prices).cost(Tokens(fresh + cached, output, cached))) == expected
