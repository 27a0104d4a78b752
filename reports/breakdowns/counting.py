"""Counting one verdict group's breakdowns. What it returns is stored as JSON."""

from functools import cached_property
from heapq import nlargest
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count

from reports.across_runs import twin_rows
from reports.breakdowns.concentration import Part, gatherings, significant
from reports.breakdowns.facets import Facet, Rows
from reports.comparison import Comparison
from reports.models import Clustering, ClusterMember, MetricResult
from reports.scope import Scope
from reports.standing import GroupStanding
from reports.tally import outcomes_of

MIN_INCORRECT_ROWS = 5
SHOWN_VALUES = 10
MAX_GATHERINGS = 2


class Places(NamedTuple):
    correct: np.ndarray
    incorrect: np.ndarray


class Counting:
    """Rows, metadata and cases are read once, however many versions and pairs are asked for."""

    def __init__(self, scope: Scope) -> None:
        self.scope, self.rows = scope, Rows(scope)
        self._outcomes: dict[MetricResult, Places] = {}

    @cached_property
    def metadata(self) -> dict[str, Facet]:
        return self.rows.by_metadata()

    @cached_property
    def clusters(self) -> Facet:
        return self.rows.by_cluster()

    def of(self, subject: GroupStanding | Comparison) -> Any:
        return self._losses(subject) if isinstance(subject, Comparison) else self._failures(subject)

    def _places(self, result: MetricResult, own: MetricResult) -> Places:
        """Another run's rows are taken as their twins among those of `own`."""
        if result not in self._outcomes:
            correct, incorrect = outcomes_of(result.scoring, result.revision.last_case_id)
            if result.task != own.task:
                twins = twin_rows(result.task, own.task)
                correct, incorrect = (
                    {twins[row] for row in rows if row in twins} for rows in (correct, incorrect)
                )
            self._outcomes[result] = Places(self.rows.places(correct), self.rows.places(incorrect))
        return self._outcomes[result]

    def _metadata_parts(self, counted: np.ndarray, marked: np.ndarray) -> dict[tuple, Part]:
        return {
            (key, value): part
            for key, facet in self.metadata.items()
            for value, part in facet.parts(counted, marked).items()
        }

    def _failures(self, standing: GroupStanding) -> dict[str, Any]:
        outcomes = [self._places(each, each) for each in standing.results]
        scored = self.rows.union(places for each in outcomes for places in each)
        incorrect = self.rows.union(each.incorrect for each in outcomes)
        return {
            "queries": [
                {"cluster": cluster_id, "rows": part.rows, "incorrect": part.marked}
                for cluster_id, part in self.clusters.parts(scored, incorrect).items()
            ],
            "reasons": self._reasons(standing),
            "metadata": _shown_keys(self._metadata_parts(scored, incorrect)),
        }

    def _reasons(self, standing: GroupStanding) -> list[dict[str, int]]:
        if not (clustering := self.scope.clusterings.get(Clustering.Subject.REASONS)):
            return []
        members = ClusterMember.objects.filter(
            cluster__in=clustering.clusters.values("pk"),
            scoring__in=[each.scoring_id for each in standing.results],
        )
        counted = members.values("cluster", "scoring").annotate(cases=Count("*"))
        return list(counted.order_by("cluster_id", "scoring_id"))

    def _losses(self, comparison: Comparison) -> list[dict[str, Any]]:
        """A row is lost if A has any of its cases right that B has wrong."""
        shared, lost = [], []
        for metric in comparison.metrics:
            a, b = (self._places(side, comparison.own(metric)) for side in (metric.a, metric.b))
            shared.append(_in_both(np.concatenate(a), np.concatenate(b)))
            lost.append(_in_both(a.correct, b.incorrect))
        counted, marked = self.rows.union(shared), self.rows.union(lost)
        parts = self._metadata_parts(counted, marked)
        parts |= {(None, pk): part for pk, part in self.clusters.parts(counted, marked).items()}
        names = list(parts)
        found: dict[str | None, dict[str, Any]] = {}
        for key, value in (names[at] for at in gatherings(list(parts.values()), len(marked))):
            where = {"cluster": value} if key is None else {"key": key, "value": value}
            part = parts[key, value]
            found.setdefault(
                key, where | part._asdict() | {"all_sets": part.all_rows == len(counted)}
            )
        return list(found.values())[:MAX_GATHERINGS]


def _in_both(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first[np.isin(first, second)]


def _shown_keys(parts: dict[tuple, Part]) -> list[dict[str, Any]]:
    names = list(parts)
    over_share = {names[at] for at in significant(list(parts.values()))}
    by_key: dict[str, list[dict[str, Any]]] = {}
    for (key, value), part in parts.items():
        counts = {"rows": part.rows, "incorrect": part.marked}
        line = {"value": value, "is_over_share": (key, value) in over_share} | counts
        by_key.setdefault(key, []).append(line)
    return [
        {
            "key": key,
            "value_count": len(lines),
            "values": nlargest(SHOWN_VALUES, lines, key=itemgetter("incorrect", "rows")),
        }
        for key, lines in sorted(by_key.items())
        if _is_worth_showing(lines)
    ]


def _is_worth_showing(lines: list[dict[str, Any]]) -> bool:
    failing = [each for each in lines if each["incorrect"] >= MIN_INCORRECT_ROWS]
    return len(failing) >= 2 or any(each["is_over_share"] for each in failing)
