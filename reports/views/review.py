"""Marking a case, a metric's page, and signing off."""

from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from catalog.metrics import KINDS
from catalog.models import Row
from reports.frame import Frame, chosen, may_read, report_page
from reports.models import Mark, Revision
from reports.review.column import Source
from reports.review.filters import mark_filter
from reports.review.forms import MarkForm, SignOffForm
from reports.review.marks import Marks, queue_reading
from reports.review.metric_lines import agreement_lines
from reports.review.shown import ShownMarks
from reports.review.sign_offs import SignOffError, sign_off
from reports.selection import Filter, Selection
from reports.views.cases import page_of_cards
from runs.export import case_records
from runs.models import Scoring

may_review = permission_required("reports.review", raise_exception=True)


def _first_error(form: MarkForm | SignOffForm) -> str:
    return str(next(iter(form.errors.values()))[0])


@require_POST
@may_read
@may_review
def mark(request: HttpRequest, scoring_id: int, row_id: int) -> HttpResponse:
    """Answers with what the card now says of its mark."""
    scoring = get_object_or_404(Scoring, pk=scoring_id)
    get_object_or_404(Row.objects.only("pk"), pk=row_id)
    if not (case := next(case_records([(scoring, row_id)]), None)):
        raise Http404
    if not (form := MarkForm(request.POST)).is_valid():
        return HttpResponse(_first_error(form), "text/plain; charset=utf-8", status=400)
    if choice := form.cleaned_data["mark"]:
        fields = {
            "is_right": choice == "right",
            "had_output": scoring.fetch.outputs.filter(row=row_id, error="").exists(),
            "note": form.cleaned_data["note"],
            "marked_by": request.user.get_username(),
        }
        Mark.objects.update_or_create(fields, scoring=scoring, row_id=row_id)
    else:
        Mark.objects.filter(scoring=scoring, row=row_id).delete()
    shown = ShownMarks().of(case)
    return render(request, "reports/review/mark_state.html", {"shown": shown})


@report_page
def metric(request: HttpRequest, frame: Frame, metric_id: int) -> HttpResponse:
    if not (results := [each for each in frame.results if each.metric.pk == metric_id]):
        raise Http404
    if not frame.has_cases:
        return frame.render(request, "reports/cases.html", "")
    marks = Marks(each.scoring for each in results)
    if request.method == "POST":
        # Any reader may try again, since it can only give the figures that were due.
        for reading in marks.unread:
            queue_reading(reading)
        return redirect(request.path)
    first = results[0]
    context = {
        "metric": first.metric,
        "task": first.task,
        "kind": _(KINDS[first.metric.kind].label),
    }
    if marks.unread:
        context["job"] = marks.unread[0].job
    else:
        *lines, pooled = agreement_lines(results, marks, frame.revision.last_case_id)
        own = Filter("", (), keeps=lambda result: result in results)
        disagreements = Selection(frame, [own, mark_filter("disagrees", marks)])
        context |= page_of_cards(request, disagreements, None) | {
            "lines": lines,
            "pooled": pooled,
            "is_ambiguous": Source.AMBIGUOUS in marks.sources.values(),
        }
    return frame.render(request, "reports/review/metric.html", first.task.area, **context)


@require_POST
@may_read
@may_review
def sign(request: HttpRequest, run_id: int, number: int) -> HttpResponse:
    frame = Frame(get_object_or_404(Revision, report__run=run_id, number=number))
    version = chosen(request.POST.get("version", ""), frame.run.versions.all())

    def refusal(reason: str, status: int) -> HttpResponse:
        context = {"reason": reason, "comment": request.POST.get("comment", "")}
        response = frame.render(request, "reports/review/not_signed.html", "summary", **context)
        response.status_code = status
        return response

    if not (form := SignOffForm(request.POST)).is_valid():
        return refusal(_first_error(form), 400)
    try:
        sign_off(frame.revision, version, request.user.get_username(), **form.cleaned_data)
    except SignOffError as error:
        return refusal(str(error), 409)
    messages.success(request, _("Your sign-off on %(version)s is recorded.") % {"version": version})
    return redirect(frame.report)
