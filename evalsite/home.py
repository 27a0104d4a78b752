"""The admin's home page, in a fixed number of queries."""

from typing import Any

from django.db.models import OuterRef, Subquery
from django.http import HttpRequest

from catalog.admin.checklist import checklist, with_progress
from catalog.models import Application, EvaluationModel, Job, Worker
from reports.models import Report
from reports.sentences import caveats
from reports.templatetags.report import VERDICT_LABELS
from runs.models import Run
from runs.progress import RunProgress, progress_of

MAX_RUNS = 10


def home_context(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    if not request.user.has_perms(["catalog.view_application", "runs.view_run"]):
        return context | {"has_no_role": True}
    judges = EvaluationModel.objects.filter(kind=EvaluationModel.Kind.GENERATIVE)
    return context | {
        "applications": _applications(),
        "runs": _runs_in_progress(),
        "workers": Worker.objects.alive().count(),
        "awaits_report": Report.objects.filter(job__state__in=Job.UNFINISHED).exists(),
        "has_judge": judges.exists(),
    }


def _applications() -> list[dict[str, Any]]:
    built = Report.objects.filter(run__application=OuterRef("pk"), latest__isnull=False)
    latest = Subquery(built.order_by("-run_id").values("pk")[:1])
    applications: Any = with_progress(Application.objects.annotate(report_id=latest))
    reports = Report.objects.select_related("run", "latest").in_bulk(
        [each.report_id for each in applications if each.report_id]
    )
    return [
        {"application": each, "checklist": checklist(each)} | _verdicts(reports.get(each.report_id))
        for each in applications
    ]


def _verdicts(report: Report | None) -> dict[str, Any]:
    if not report or not report.latest:
        return {}
    return {
        "run": report.run,
        "verdicts": [
            each | {"label": VERDICT_LABELS[each["verdict"]]} for each in report.latest.verdicts
        ],
        "caveats": caveats(report.run, report.latest.is_partial),
    }


def _runs_in_progress() -> list[RunProgress]:
    runs = Run.objects.filter(state__in=[*Run.ACTIVE, Run.State.PAUSED])
    return progress_of(list(runs[:MAX_RUNS]))
