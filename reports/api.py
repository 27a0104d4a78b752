"""The routes of results, verdicts and comparisons."""

from dataclasses import asdict
from typing import Any

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext
from ninja import Field, Query, Router, Schema
from ninja.errors import HttpError

from catalog.api.access import Token
from catalog.api.fields import Id, Text
from catalog.api.summaries import gettext_lazy as _
from catalog.models import Area
from reports import sentences
from reports.chance import plain_chance_sentence
from reports.comparison import Comparison, MetricComparison
from reports.frame import Frame, runs_with_reports
from reports.models import Report
from reports.result import ComparisonLine, RunResult, result_of
from reports.standing import GroupStanding, VersionStanding
from reports.verdict import Verdict
from runs.models import Run

may_read = Token("reports.view_report")
router = Router(tags=["results"], auth=may_read)


class GroupVerdict(Schema):
    area: Area
    verdict: Verdict
    reason: str


class VersionVerdict(Schema):
    version: str
    module: str
    verdict: Verdict
    sentence: str
    groups: list[GroupVerdict]


class ReportReply(Schema):
    # The schema names a type by its class, and `State` is the run's.
    state: str = Field(json_schema_extra={"enum": [*Report.State.values]})
    revision: int
    path: str
    caveats: list[str]
    versions: list[VersionVerdict]


class Sides(Schema):
    a: Text
    b: Text
    # The run that B is from, if it is another.
    b_run_id: Id | None = None


class MetricComparisonReply(ComparisonLine):
    corrected_p_value: float
    is_beyond_chance: bool


class GroupComparison(Schema):
    area: Area
    sentence: str
    metrics: list[MetricComparisonReply]


def _frame(run_id: int) -> Frame:
    run = get_object_or_404(runs_with_reports(), pk=run_id)
    if not (frame := Frame.latest(getattr(run, "report", None))):
        raise HttpError(409, gettext("This run has no report yet."))
    return frame


@router.get(
    "/runs/{int:run_id}/result",
    response=RunResult,
    summary=_("Read a run's result, as the command line prints it"),
)
def result(request: HttpRequest, run_id: int) -> Any:
    return result_of(get_object_or_404(Run, pk=run_id))


@router.get(
    "/runs/{int:run_id}/report",
    response=ReportReply,
    summary=_("Read the verdicts of a run's report, with their reasons"),
)
def report(request: HttpRequest, run_id: int) -> Any:
    frame = _frame(run_id)
    return {
        "state": frame.report.state,
        "revision": frame.revision.number,
        "path": frame.url("summary"),
        "caveats": frame.caveats,
        "versions": [_version_verdict(each) for each in frame.standings],
    }


def _version_verdict(standing: VersionStanding) -> dict[str, Any]:
    return {
        "version": standing.version.name,
        "module": standing.version.module,
        "verdict": standing.verdict,
        "sentence": sentences.version_sentence(standing),
        "groups": [
            {"area": each.group.area, "verdict": each.verdict}
            | {"reason": sentences.group_reason(each)}
            for each in standing.groups
        ],
    }


@router.get(
    "/runs/{int:run_id}/comparison",
    response=list[GroupComparison],
    summary=_("Compare two versions in each group that they share"),
)
def comparison(request: HttpRequest, run_id: int, sides: Query[Sides]) -> Any:
    frame = _frame(run_id)
    a = _groups_of(frame, sides.a)
    b = _groups_of(_frame(sides.b_run_id) if sides.b_run_id else frame, sides.b)
    pairs = [(x, y) for x in a for y in b if x.group == y.group and x.version != y.version]
    if not pairs:
        raise HttpError(422, gettext("Choose two different versions that share a group."))
    return [_group_comparison(Comparison(frame, *pair)) for pair in pairs]


def _groups_of(frame: Frame, version_name: str) -> list[GroupStanding]:
    for standing in frame.standings:
        if standing.version.name == version_name:
            return standing.groups
    raise Http404


def _group_comparison(compared: Comparison) -> dict[str, Any]:
    def line(metric: MetricComparison) -> dict[str, Any]:
        return {
            "task": metric.a.task.name,
            "metric": metric.a.metric.name,
            **compared.names,
            **asdict(metric.cells),
            "unpaired": metric.a.task.row_count - metric.cells.paired,
            "p_value": metric.cells.p_value,
            "corrected_p_value": metric.p_value,
            "is_beyond_chance": metric.is_beyond_chance,
        }

    return {
        "area": compared.group.area,
        "sentence": plain_chance_sentence(compared),
        "metrics": [line(each) for each in compared.metrics],
    }
