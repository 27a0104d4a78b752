"""A case as its card shows it: the row, and one version's output or two side by side."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext_lazy as _

from catalog import keys
from reports.differences import Piece, differing_words
from runs.export import CaseRecord, case_records
from runs.models import Scoring

MAX_SHOWN_CHARACTERS = 20_000
# A longer text starts folded, unless it is the question, the answer or the reference.
MAX_UNFOLDED_CHARACTERS = 40
LABELS = {
    keys.QUERY: _("Question"),
    keys.RESPONSE: _("Output"),
    keys.EXPECTED_RESPONSE: _("Reference"),
    keys.ACCEPTED_RESPONSES: _("Other right answers"),
    keys.RETRIEVED_CONTEXT: _("Retrieved context"),
    keys.REFERENCE_CONTEXT: _("Reference context"),
    keys.THINKING: _("Thinking"),
}


@dataclass
class Field:
    key: str
    whole: str
    is_main: bool
    marked: list[Piece] | None = None

    @property
    def label(self) -> Any:
        return LABELS.get(self.key, self.key)

    @property
    def text(self) -> str:
        return self.whole[:MAX_SHOWN_CHARACTERS]

    @property
    def pieces(self) -> list[Piece]:
        return self.marked or [Piece(self.text)]

    @property
    def is_cut(self) -> bool:
        return len(self.whole) > MAX_SHOWN_CHARACTERS

    @property
    def is_folded(self) -> bool:
        return not self.is_main and len(self.whole) > MAX_UNFOLDED_CHARACTERS


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(f"[{place}] {_as_text(item)}" for place, item in enumerate(value, 1))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _fields(values: dict[str, Any], main: Sequence[str]) -> list[Field]:
    """The main ones first. With none of them, as from a retriever, nothing is folded."""
    main = [key for key in dict.fromkeys(main) if key in values] or sorted(values)
    others = sorted(values.keys() - set(main))
    return [Field(key, _as_text(values[key]), key in main) for key in [*main, *others]]


class Side:
    def __init__(self, case: CaseRecord) -> None:
        self.case = case
        self.version = case.scoring.fetch.version
        self.metric = case.scoring.metric
        # The label is shown as the case's mark.
        outputs = {key: value for key, value in case.outputs.items() if key != keys.HUMAN_LABEL}
        self.outputs = _fields(outputs, [self.source_of(keys.RESPONSE)])
        items = case.extras.get("items")
        self.claims = items if isinstance(items, list) else []
        self.extras = [
            (name, _as_text(value)[:MAX_SHOWN_CHARACTERS])
            for name, value in case.extras.items()
            if value is not self.claims and value not in (None, "")
        ]

    def source_of(self, key: str) -> str:
        return self.metric.mapping.get(key, key)


@dataclass
class Card:
    # One, or A and B.
    sides: list[Side]

    @property
    def case(self) -> CaseRecord:
        return self.sides[0].case

    @property
    def row(self) -> list[Field]:
        task, values = self.case.scoring.fetch.task, self.case.values
        cells = {name: values[name] for name, _role in task.columns if values.get(name)}
        main = [self.sides[0].source_of(key) for key in (keys.QUERY, keys.EXPECTED_RESPONSE)]
        return _fields(cells, main)

    @property
    def metadata(self) -> list[tuple[str, str]]:
        return sorted((key, value) for key, value in self.case.metadata.items() if value)

    @property
    def difference(self) -> Decimal | None:
        """A − B, in decimal so that 0.3 − 0.1 is 0.2."""
        scores = [Decimal(repr(s.case.score)) for s in self.sides if s.case.score is not None]
        return scores[0] - scores[1] if len(scores) == 2 else None


def _mark_differences(a: Side, b: Side) -> None:
    theirs = {field.key: field for field in b.outputs}
    for field in a.outputs:
        if other := theirs.get(field.key):
            field.marked, other.marked = differing_words(field.text, other.text)


def cards_of(cases: Sequence[Sequence[tuple[Scoring, int]]]) -> list[Card]:
    """A card for each one or two (scoring, row id)."""
    records = case_records(pair for pairs in cases for pair in pairs)
    found = {(each.scoring, each.row_id): each for each in records}
    cards = [Card([Side(found[pair]) for pair in pairs if pair in found]) for pairs in cases]
    for card in cards:
        if len(card.sides) == 2:
            _mark_differences(*card.sides)
    return [card for card in cards if card.sides]
