"""Reading a scorer's inputs, which are cell text or any JSON value of an output."""

import json
import unicodedata
from collections.abc import Callable
from typing import Any

from catalog.keys import ACCEPTED_RESPONSES, EXPECTED_RESPONSE, RESPONSE
from catalog.metrics.scorers import RuleScorer, Score, ScoreError, Values
from catalog.tabular.lists import as_list
from catalog.translation import gettext as _


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def as_text(value: Any) -> str:
    """Null is empty, a list of strings is one a line, and any other value is its JSON."""
    if isinstance(value, str):
        return nfc(value).strip()
    if value is None:
        return ""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return as_text("\n".join(value))
    return nfc(json.dumps(value, ensure_ascii=False))


def as_items(value: Any) -> list[str]:
    """Blank items stay, because they hold a rank."""
    if isinstance(value, str):
        value = as_list(value)
    elif not isinstance(value, list):
        value = [] if value is None else [value]
    return [as_text(item) for item in value]


def given(values: Values, key: str) -> Any:
    """An output may be empty, but one that is absent is unknown."""
    if key not in values:
        raise ScoreError(_("This row has no “%(key)s”.") % {"key": key})
    return values[key]


def response(values: Values) -> str:
    return as_text(given(values, RESPONSE))


def empty_response() -> Score:
    return Score(0, _("The response is empty."))


def blank_error(key: str) -> ScoreError:
    return ScoreError(_("“%(key)s” is blank in this row, so it cannot be scored.") % {"key": key})


def required_items(values: Values, key: str) -> list[str]:
    if items := [item for item in as_items(values.get(key)) if item]:
        return items
    raise blank_error(key)


def references(values: Values) -> list[str]:
    """Every right answer, the expected one first."""
    answers = [as_text(values.get(EXPECTED_RESPONSE)), *as_items(values.get(ACCEPTED_RESPONSES))]
    if distinct := [answer for answer in dict.fromkeys(answers) if answer]:
        return distinct
    raise blank_error(EXPECTED_RESPONSE)


def reference_scorer(score: Callable[[Values], Score], *, slow: bool = False) -> RuleScorer:
    return RuleScorer(score, (RESPONSE, EXPECTED_RESPONSE), (ACCEPTED_RESPONSES,), slow)


def best_over_references(compare: Callable[[str, str], float], *, slow: bool = False) -> RuleScorer:
    """Score by `compare(response, reference)` with the right answer that suits it best."""

    def score(values: Values) -> Score:
        text = response(values)
        return Score(max(compare(text, reference) for reference in references(values)))

    return reference_scorer(score, slow=slow)
