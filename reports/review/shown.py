"""A case's mark as its card shows it."""

from dataclasses import dataclass

from django.template.defaultfilters import date, truncatechars
from django.utils.timezone import localtime
from django.utils.translation import gettext as _

from reports.models import Mark
from reports.review.column import Source, cell_text
from reports.review.spellings import meaning_of
from runs.export import CaseRecord

CHOICES = {True: "right", False: "wrong", None: ""}


@dataclass
class ShownMark:
    case: CaseRecord
    by_hand: Mark | None
    cell: str

    @classmethod
    def of(cls, case: CaseRecord, source: Source) -> "ShownMark":
        by_hand = Mark.objects.filter(scoring=case.scoring, row=case.row_id).first()
        return cls(case, by_hand, cell_text(source, case.outputs, case.metadata))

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
