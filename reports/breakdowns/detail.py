"""Version detail: where one version fails in one verdict group, as the page shows it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from catalog.models import Job
from reports import figures
from reports.breakdowns.asking import Counts, counts_for
from reports.breakdowns.stored import Breakdowns
from reports.models import Analysis, Cluster, Clustering, MetricResult
from reports.models.clusters import MAX_NAMING_CALLS
from reports.scope import Scope
from reports.standing import GroupStanding
from reports.verdict import wilson_interval


@dataclass
class Line:
    """Some rows, and how many of them are incorrect."""

    label: str
    rows: int
    incorrect: int
    rows_url: str
    incorrect_url: str
    description: str = ""
    is_over_share: bool = False

    @property
    def failure_rate(self) -> Fraction:
        return Fraction(self.incorrect, self.rows)

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.incorrect, self.rows)

    def as_mark(self, url: str) -> dict[str, Any]:
        rate = figures.percent(self.failure_rate)
        incorrect, rows = f"{self.incorrect:,}", f"{self.rows:,}"
        tip = _("%(incorrect)s of %(rows)s rows are incorrect (%(rate)s)")
        return {
            "label": self.label,
            "rows": self.rows,
            "rate": float(self.failure_rate),
            "figures": f"{rate} · {incorrect}/{rows}",
            "tip": tip % {"incorrect": incorrect, "rows": rows, "rate": rate},
            "stands_out": self.is_over_share,
            "url": url,
        }


@dataclass
class Reason:
    cluster: Cluster
    url: str
    # Each metric's result, how many of its cases are in the cluster, and their URL.
    split: list[tuple[MetricResult, int, str]] = field(default_factory=list)

    @property
    def cases(self) -> int:
        return sum(cases for _result, cases, _url in self.split)


def _grouped(results: Iterable[MetricResult], key: Callable[[MetricResult], Any]) -> list[Any]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return list(groups.items())


@dataclass
class VersionDetail:
    breakdowns: Breakdowns
    standing: GroupStanding
    wanted_key: str

    @property
    def scope(self) -> Scope:
        return self.breakdowns.scope

    @cached_property
    def _counts(self) -> Counts:
        if not self.scope.frame.has_cases:
            return Counts()
        return counts_for(self.breakdowns, self.standing)

    @property
    def is_counted(self) -> bool:
        return self._counts.found is not None

    @cached_property
    def _analysis(self) -> Analysis:
        found = Analysis.objects.filter(report=self.scope.frame.report).select_related("job")
        return found.first() or Analysis()

    @property
    def may_name_again(self) -> bool:
        return not self.job and self._analysis.naming_calls < MAX_NAMING_CALLS

    @cached_property
    def job(self) -> Job | None:
        """The one that the page waits for, or that failed."""
        jobs = (self._analysis.job, self._counts.job)
        return next((job for job in jobs if job and job.state != Job.State.DONE), None)

    @property
    def query_clustering(self) -> Clustering | None:
        return self.scope.clusterings.get(Clustering.Subject.QUERIES)

    @property
    def reason_clustering(self) -> Clustering | None:
        return self.scope.clusterings.get(Clustering.Subject.REASONS)

    @cached_property
    def _clusters(self) -> dict[int, Cluster]:
        return Cluster.objects.filter(clustering__in=self.scope.clusterings.values()).in_bulk()

    def _found(self, name: str) -> list[dict[str, Any]]:
        return self._counts.found[name] if self.is_counted else []

    def _of_clusters(self, name: str) -> list[tuple[Cluster, dict[str, Any]]]:
        # A newer clustering may be taking this one's place just now.
        known = (each for each in self._found(name) if each["cluster"] in self._clusters)
        return [(self._clusters[each["cluster"]], each) for each in known]

    def _url(self, **filters: Any) -> str:
        frame, group = self.scope.frame, self.scope.group
        return frame.cases_url(group=group, version=self.standing.version, **filters)

    def _line(self, label: str, counts: dict[str, Any], description: str, **filters: Any) -> Line:
        urls = (self._url(outcome=outcome, **filters) for outcome in ("scored", "incorrect"))
        line = Line(label, counts["rows"], counts["incorrect"], next(urls), next(urls), description)
        line.is_over_share = counts.get("is_over_share", False)
        return line

    @cached_property
    def queries(self) -> list[Line]:
        lines = [
            self._line(str(cluster), counts, cluster.caption, cluster=cluster)
            for cluster, counts in self._of_clusters("queries")
        ]
        return sorted(lines, key=lambda line: (-line.incorrect, -line.failure_rate, -line.rows))

    @property
    def boxes(self) -> list[dict[str, Any]]:
        return [line.as_mark(line.rows_url) for line in self.queries]

    @cached_property
    def reasons(self) -> list[Reason]:
        results = {each.scoring_id: each for each in self.standing.results}
        found: dict[Cluster, Reason] = {}
        for cluster, counts in sorted(self._of_clusters("reasons"), key=lambda it: -it[1]["cases"]):
            result = results[counts["scoring"]]
            reason = found.setdefault(cluster, Reason(cluster, self._url(cluster=cluster)))
            url = self._url(cluster=cluster, metric=result.metric)
            reason.split.append((result, counts["cases"], url))
        return sorted(found.values(), key=lambda reason: -reason.cases)

    @property
    def keys(self) -> list[str]:
        return [each["key"] for each in self._found("metadata")]

    @cached_property
    def open_key(self) -> dict[str, Any] | None:
        """By default, the first with a value that stands out."""

        def preference(key: dict[str, Any]) -> tuple[bool, bool]:
            return key["key"] == self.wanted_key, any(v["is_over_share"] for v in key["values"])

        return max(self._found("metadata"), key=preference, default=None)

    @cached_property
    def values(self) -> list[Line]:
        key = self.open_key or {"values": []}
        lines = [
            self._line(each["value"], each, "", key=key["key"], value=each["value"])
            for each in key["values"]
        ]
        return sorted(lines, key=lambda line: -line.failure_rate)

    @property
    def bars(self) -> list[dict[str, Any]]:
        return [line.as_mark(line.incorrect_url) for line in self.values]

    @property
    def by_metric(self) -> list[tuple[str, list[Any]]]:
        """Sub groups with their tasks with their results, each placed by its lowest mean score."""
        results = sorted(self.standing.results, key=lambda it: 2 if it.mean is None else it.mean)
        return [
            (sub_group, _grouped(inside, lambda result: result.task))
            for sub_group, inside in _grouped(results, lambda result: result.task.sub_group)
        ]
