"""Splitting text into the units that overlap metrics count."""

import functools
from collections.abc import Callable
from typing import Any

import regex

from catalog.metrics.scorers import ScoreError
from catalog.translation import gettext as _

Tokenizer = Callable[[str], list[str]]

BY_CHARACTER = r"[\p{Hangul}\p{Hiragana}\p{Katakana}\p{Han}ー]"
_TOKEN = regex.compile(rf"(?V1){BY_CHARACTER}|[[\p{{L}}\p{{M}}\p{{N}}]--{BY_CHARACTER}]+")
# Kiwi's tags for nouns, numerals, pronouns, verbs, adjectives, adverbs, roots and foreign text.
_CONTENT_TAGS = ("NNG", "NNP", "NR", "NP", "VV", "VA", "MAG", "XR", "SL", "SH", "SN", "W_")
# Grammar to Kiwi, but they reverse the meaning.
_NEGATIONS = frozenset({"않", "못하", "아니"})


def words_and_characters(text: str) -> list[str]:
    """Lower-cased words without punctuation; Hangul, kana and Han one character at a time."""
    return _TOKEN.findall(text.lower())


def korean_morphemes(text: str) -> list[str]:
    """Content morphemes, so that particles and endings do not count."""
    tokens = _kiwi().tokenize(text)
    return [
        token.form.lower()
        for token in tokens
        if token.tag.startswith(_CONTENT_TAGS)
        or token.form in _NEGATIONS
        or (token.tag == "SW" and token.form.isalpha())
    ]


@functools.cache
def _kiwi() -> Any:
    try:
        from kiwipiepy import Kiwi
    except ImportError:
        raise ScoreError(
            _("Korean morphemes need the “korean” extra: pip install 'evalsite[korean]'.")
        ) from None
    return Kiwi()


TOKENIZERS: dict[str, Tokenizer] = {"default": words_and_characters, "morphemes": korean_morphemes}
