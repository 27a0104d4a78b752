"""What every page of a report has: the run, one revision, and links to the other pages."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, TypeVar
from urllib.parse import urlencode

from django.contrib.auth.decorators import permission_required
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from catalog.models import Area
from reports import sentences
from reports.compare import Cells
from reports.models import MetricResult, Report, Revision
from reports.standing import Group, GroupStanding, VersionStanding, results_of, standings
from runs.models import Run, RunVersion

may_read = permission_required("reports.view_report", raise_exception=True)
SWITCHER_RUNS = 15
Choice = TypeVar("Choice")


def runs_with_reports() -> QuerySet[Run]:
    """Every run, each with its report if it has one."""
    return Run.objects.select_related("report__latest", "report__job").defer("choices")


def chosen(value: str, choices: Iterable[Choice], key: str = "pk") -> Choice:
    """The one of `choices` that a URL's parameter names."""
    for choice in choices:
        if str(getattr(choice, key)) == value:
            return choice
    raise Http404


def _url(name: str, run_id: int, /, *arguments: str, **parameters: Any) -> str:
    """Objects stand for their ids, and a `group` or a `result` for its two parts."""
    if group := parameters.pop("group", None):
        parameters = {"area": group.area, "module": group.module} | parameters
    if result := parameters.pop("result", None):
        parameters = {"version": result.version, "metric": result.metric} | parameters
    if name == "group" and not arguments:
        arguments = (parameters.pop("area"),)
    query = {
        key: value.pk if isinstance(value, Model) else value
        for key, value in parameters.items()
        if value not in (None, "")
    }
    path = reverse(f"reports:{name}", args=[run_id, *arguments])
    return f"{path}?{urlencode(query)}" if query else path


@dataclass
class Frame:
    revision: Revision

    @classmethod
    def latest(cls, report: Report | None) -> "Frame | None":
        if not (report and report.latest):
            return None
        # Spares a query for the report, and one for its run.
        report.latest.report = report
        return cls(report.latest)

    @property
    def report(self) -> Report:
        return self.revision.report

    @property
    def run(self) -> Run:
        return self.report.run

    @cached_property
    def results(self) -> list[MetricResult]:
        return results_of(self.revision)

    @cached_property
    def standings(self) -> list[VersionStanding]:
        return standings(self.run, self.results)

    @cached_property
    def groups(self) -> dict[Group, list[GroupStanding]]:
        """Each group's versions, in the order of the tabs."""
        found: dict[Group, list[GroupStanding]] = {}
        for standing in self.standings:
            for each in standing.groups:
                found.setdefault(each.group, []).append(each)
        return found

    @cached_property
    def cells(self) -> dict[tuple[int, int], Cells]:
        """By the scoring ids of A and B, either way round."""
        names = ("a", "b", "only_a", "only_b", "both_correct", "both_incorrect")
        found = {}
        for a, b, *counts in self.revision.pairs.values_list(*names):
            found[a, b] = Cells(*counts)
            found[b, a] = found[a, b].swapped()
        return found

    @property
    def areas(self) -> list[Area]:
        return [area for area in Area if any(group.area == area for group in self.groups)]

    @cached_property
    def caveats(self) -> list[str]:
        return sentences.caveats(self.run, self.revision.is_partial)

    @property
    def has_cases(self) -> bool:
        """Older revisions keep their counts, but no case lists."""
        return self.revision.is_latest

    @property
    def is_current(self) -> bool:
        """The run has stored nothing since this revision."""
        completed = self.run.state == Run.State.COMPLETED
        return self.has_cases and completed and not self.report.is_behind

    def url(self, name: str, *arguments: str, **parameters: Any) -> str:
        """A page of this revision."""
        number = None if self.revision.is_latest else self.revision.number
        return _url(name, self.run.pk, *arguments, **parameters, revision=number)

    def cases_url(self, **parameters: Any) -> str:
        """The Filtered result, or nothing if this revision has none."""
        result = parameters.get("result")
        version = result.version if result else parameters.get("version")
        if isinstance(version, RunVersion) and version.run_id != self.run.pk:
            return _url("cases", version.run_id, **parameters)
        return self.url("cases", **parameters) if self.has_cases else ""

    def render(self, request: HttpRequest, template: str, tab: str, **context: Any) -> HttpResponse:
        context |= {"frame": self, "revision": self.revision, "tab": tab}
        return render(request, template, _header(self.run) | context)


def progress_mark(run: Run) -> str:
    """Changes when a page that waits for the report has something new to show."""
    report = getattr(run, "report", None)
    return f"{report.state}-{report.latest_id}" if report else run.state


def _header(run: Run) -> dict[str, Any]:
    return {
        "run": run,
        "report": getattr(run, "report", None),
        "progress_mark": progress_mark(run),
        "recent_runs": runs_with_reports()[:SWITCHER_RUNS],
        "rule_based_models": run.models.filter(rule_based=True).values_list("name", flat=True),
    }


def report_page(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Checks the permission, and gives the view a `Frame` in place of the URL's `run_id`."""

    @wraps(view)
    @may_read
    def framed(request: HttpRequest, run_id: int, **arguments: Any) -> HttpResponseBase:
        run = get_object_or_404(runs_with_reports(), pk=run_id)
        if not (frame := Frame.latest(getattr(run, "report", None))):
            return render(request, "reports/not_ready.html", _header(run))
        if number := request.GET.get("revision"):
            frame = Frame(chosen(number, frame.report.revisions.all(), "number"))
        return view(request, frame, **arguments)

    return framed
