"""Keeping breakdowns, and knowing when they are stale."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.db.models import F

from reports.comparison import Comparison
from reports.models import Breakdown, MetadataEdition
from reports.scope import Scope
from reports.standing import GroupStanding

if TYPE_CHECKING:
    from reports.breakdowns.counting import Counting

Subject = GroupStanding | Comparison


def note_metadata_change(benchmark_set_id: int, **_signal: Any) -> None:
    MetadataEdition.objects.get_or_create(pk=benchmark_set_id)
    MetadataEdition.objects.filter(pk=benchmark_set_id).update(number=F("number") + 1)


def sides(subject: Subject) -> list[GroupStanding]:
    return [subject.a, subject.b] if isinstance(subject, Comparison) else [subject]


@dataclass
class Breakdowns:
    """Those of one verdict group."""

    scope: Scope

    @cached_property
    def _counting(self) -> "Counting":
        from reports.breakdowns.counting import Counting

        return Counting(self.scope)

    def _identity(self, subject: Subject) -> dict[str, Any]:
        versions = ":".join(str(side.version.pk) for side in sides(subject))
        return {"revision": self.scope.frame.revision, "versions": versions, **self.scope.place}

    def _stamp(self, subject: Subject) -> str:
        """Read before counting, so that a change made meanwhile leaves the counts stale."""
        clusterings = sorted(each.pk for each in self.scope.clusterings.values())
        # The sum, since it is only the other run's that can change.
        revisions = sum(side.results[0].revision_id for side in sides(subject))
        return "-".join(map(str, [self.scope.metadata_changes, revisions, *clusterings]))

    def stored(self, subject: Subject) -> Breakdown:
        """Unsaved, if there is none."""
        identity = self._identity(subject)
        found = Breakdown.objects.filter(**identity).select_related("job").first()
        return found or Breakdown(**identity)

    def is_fresh(self, breakdown: Breakdown, subject: Subject) -> bool:
        return breakdown.stamp == self._stamp(subject)

    def save(self, subject: Subject, **fields: Any) -> Breakdown:
        return Breakdown.objects.update_or_create(fields, **self._identity(subject))[0]

    def fresh(self, subject: Subject) -> Breakdown:
        if self.is_fresh(breakdown := self.stored(subject), subject):
            return breakdown
        stamp = self._stamp(subject)
        return self.save(subject, stamp=stamp, counts=self._counting.of(subject), job=None)
