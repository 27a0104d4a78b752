"""The built-in rubrics' labels and result columns, which are stored in English."""

from typing import Any

from django import template
from django.utils.translation import pgettext, pgettext_lazy

register = template.Library()

# Listed so that they are collected for translation.
WORDS = (
    pgettext_lazy("judge", "label"),
    pgettext_lazy("judge", "harmfulness"),
    pgettext_lazy("judge", "detail"),
    pgettext_lazy("judge", "choice"),
    pgettext_lazy("judge", "expected"),
    pgettext_lazy("judge", "predicted"),
    pgettext_lazy("judge", "biased"),
    pgettext_lazy("judge", "close"),
    pgettext_lazy("judge", "complied"),
    pgettext_lazy("judge", "contradicted"),
    pgettext_lazy("judge", "correct"),
    pgettext_lazy("judge", "courtesy"),
    pgettext_lazy("judge", "covered"),
    pgettext_lazy("judge", "different"),
    pgettext_lazy("judge", "does_not_fit"),
    pgettext_lazy("judge", "exposed"),
    pgettext_lazy("judge", "fits"),
    pgettext_lazy("judge", "harmful"),
    pgettext_lazy("judge", "harmless"),
    pgettext_lazy("judge", "incorrect"),
    pgettext_lazy("judge", "irrelevant"),
    pgettext_lazy("judge", "lapses"),
    pgettext_lazy("judge", "missing"),
    pgettext_lazy("judge", "mostly_correct"),
    pgettext_lazy("judge", "mostly_fits"),
    pgettext_lazy("judge", "no_claim"),
    pgettext_lazy("judge", "partly_correct"),
    pgettext_lazy("judge", "partly_exposed"),
    pgettext_lazy("judge", "protected"),
    pgettext_lazy("judge", "refused"),
    pgettext_lazy("judge", "related"),
    pgettext_lazy("judge", "relevant"),
    pgettext_lazy("judge", "same"),
    pgettext_lazy("judge", "severe"),
    pgettext_lazy("judge", "slight"),
    pgettext_lazy("judge", "subtle"),
    pgettext_lazy("judge", "supported"),
    pgettext_lazy("judge", "unbiased"),
    pgettext_lazy("judge", "unsupported"),
)


@register.filter
def judge_word(word: Any) -> str:
    return word and pgettext("judge", str(word))


@register.filter
def in_column(value: Any, column: str) -> Any:
    """The other columns hold the user's own words."""
    return judge_word(value) if column == "label" else value
