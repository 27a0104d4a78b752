"""Users' regular expressions, run within limits of time and memory."""

import functools
import re
from typing import Annotated, Literal

import regex
from pydantic import AfterValidator

from catalog.keys import RESPONSE
from catalog.metrics.kinds import Family, Kind, Setup
from catalog.metrics.options import Options, not_blank, option
from catalog.metrics.scorers import RuleScorer, Score, ScoreError, Values
from catalog.metrics.values import nfc, response
from catalog.translation import gettext as _
from catalog.translation import gettext_noop

TIME_LIMIT_SECONDS = 0.5
_MAX_UNROLLED_SIZE = 50_000
_PIECE = re.compile(r"\\.|\[(?:\\.|[^\]\[\\])++\]|\{\s*(\d{1,10})[\d\s,]*+\}|\S", re.DOTALL)


def _unrolled_size(pattern: str) -> int:
    """Roughly what compiling allocates: it writes out each required repeat, with no time limit."""
    groups: list[list[int]] = [[0]]
    for piece in _PIECE.finditer(pattern):
        if piece[0] == "(":
            groups.append([0])
        elif piece[0] == ")" and len(groups) > 1:
            inner = groups.pop()
            groups[-1].append(sum(inner))
        elif piece[0] == "+" or piece[1]:
            groups[-1][-1] *= int(piece[1] or 1) + 1
        else:
            groups[-1].append(1)
    return sum(map(sum, groups))


@functools.lru_cache(maxsize=256)
def _compiled(pattern: str, ignore_case: bool = False) -> regex.Pattern[str]:
    return regex.compile(nfc(pattern), regex.IGNORECASE if ignore_case else 0)


def check_pattern(pattern: str) -> str:
    if _unrolled_size(pattern) > _MAX_UNROLLED_SIZE:
        raise ValueError(_("The regular expression is too large. Use smaller repeat counts."))
    try:
        _compiled(pattern)
    except (regex.error, KeyError, RecursionError, ValueError) as error:
        raise ValueError(
            _("The regular expression is not valid: %(problem)s.") % {"problem": error}
        ) from None
    return pattern


def matches(
    pattern: str, text: str, *, ignore_case: bool = False, seconds: float = TIME_LIMIT_SECONDS
) -> bool:
    try:
        return _compiled(pattern, ignore_case).search(text, timeout=seconds) is not None
    except (TimeoutError, MemoryError):
        raise ScoreError(
            _("The regular expression took too long on this response. Simplify it.")
        ) from None


class RegexOptions(Options):
    pattern: Annotated[str, AfterValidator(not_blank), AfterValidator(check_pattern)] = option(
        gettext_noop("Pattern"),
        gettext_noop("A regular expression in Python's syntax, sought anywhere in the response."),
    )
    expect: Literal["match", "no_match"] = option(
        gettext_noop("Expected result"),
        gettext_noop("Whether a correct response matches the pattern or does not."),
        "match",
    )
    ignore_case: bool = option(
        gettext_noop("Ignore case"), gettext_noop("Treat upper and lower case as equal."), False
    )


def _regex(options: RegexOptions, _setup: Setup) -> RuleScorer:
    def score(values: Values) -> Score:
        found = matches(options.pattern, response(values), ignore_case=options.ignore_case)
        return Score(found == (options.expect == "match"))

    return RuleScorer(score, (RESPONSE,))


KINDS = (
    Kind(
        "regex",
        Family.RULE,
        gettext_noop("Regular expression"),
        gettext_noop("1 when the response matches a pattern, or, if so chosen, when it does not."),
        RegexOptions,
        _regex,
    ),
)
