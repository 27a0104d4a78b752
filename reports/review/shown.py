"""A case's mark as its card shows it."""

from dataclasses import dataclass
from functools import cache

from django.template.defaultfilters import date, truncatechars
from django.utils.timezone import localtime
from django.utils.translation import gettext as _

from reports.models import Mark
from reports.review.column import cell_text, source_of
from reports.review.spellings import meaning_of
from runs.export import CaseRecord

CHOICES = {True: "right", False: "wrong", None: ""}


@dataclass
class ShownMark:
    case: CaseRecord
    by_hand: Mark | None
    cell: str

    @property
    def is_right(self) -> bool | None:
        return self.by_hand.is_right if self.by_hand else meaning_of(self.cell)

    @property
    def choice(self) -> str:
        """The reviewer's alone."""
        return CHOICES[self.by_hand.is_right if self.by_hand else None]

    @property
    def disagrees(self) -> bool:
        return {self.is_right, self.case.is_correct} == {True, False}

    @property
    def origin(self) -> str:
        if mark := self.by_hand:
            return f"{mark.marked_by} · {date(localtime(mark.marked_at), 'Y-m-d H:i')}"
        if self.is_right is not None:
            return _("From human_label")
        unreadable = _("The human_label “%(cell)s” is neither right nor wrong.")
        return self.cell and unreadable % {"cell": truncatechars(self.cell, 40)}


class ShownMarks:
    """Those of one page, in a fixed number of queries."""

    def __init__(self) -> None:
        self._source_of = cache(source_of)
        self._by_hand: dict[tuple[int, int], Mark | None] = {}

    def of(self, case: CaseRecord) -> ShownMark:
        if (key := (case.scoring.pk, case.row_id)) not in self._by_hand:
            scorings, rows = map(set, zip(*case.read_with, strict=True))
            found = Mark.objects.filter(scoring__in=scorings, row__in=rows)
            self._by_hand |= dict.fromkeys(case.read_with)
            self._by_hand |= {(mark.scoring_id, mark.row_id): mark for mark in found}
        source = self._source_of(case.scoring.fetch)
        return ShownMark(case, self._by_hand[key], cell_text(source, case.outputs, case.metadata))
