"""Metrics that look for a given text in the response."""

import operator

from catalog.keys import RESPONSE
from catalog.metrics.kinds import Family, Kind, Setup
from catalog.metrics.options import Options, Text, option
from catalog.metrics.scorers import RuleScorer, Score
from catalog.metrics.values import best_over_references, nfc, response
from catalog.translation import gettext_noop


class ContainsOptions(Options):
    value: Text = option(
        gettext_noop("Text to find"),
        gettext_noop("Leave it blank to look for each row's expected response."),
        "",
    )


def _holds(text: str, part: str) -> bool:
    return part.casefold() in text.casefold()


def _contains(options: ContainsOptions, _setup: Setup) -> RuleScorer:
    if not options.value:
        return best_over_references(_holds)
    part = nfc(options.value)
    return RuleScorer(lambda values: Score(_holds(response(values), part)), (RESPONSE,))


KINDS = (
    Kind(
        "exact_match",
        Family.RULE,
        gettext_noop("Exact match"),
        gettext_noop(
            "1 when the response equals the reference after Unicode NFC and trimming. "
            "Case and punctuation count."
        ),
        Options,
        lambda _options, _setup: best_over_references(operator.eq),
    ),
    Kind(
        "contains",
        Family.RULE,
        gettext_noop("Contains"),
        gettext_noop("1 when the response holds a given text or the reference, ignoring case."),
        ContainsOptions,
        _contains,
    ),
)
