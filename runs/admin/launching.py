"""Run evaluation: the choices, then their confirmation."""

from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from catalog.models import Criteria
from runs.admin.forms import LaunchForm, StartForm, problems_of
from runs.admin.offer import Offer, offer_for
from runs.choices import Choices, RunError, select
from runs.estimates import estimate
from runs.launch import default_name, start_run
from runs.models import Run


@permission_required("runs.add_run", raise_exception=True)
def launch(request: HttpRequest) -> HttpResponse:
    if request.method == "GET" and "again" in request.GET:
        return _again(request, _named(Run, request.GET["again"]))
    wanted = request.GET.get("criteria")
    criteria = _named(Criteria, wanted) if wanted else _default_criteria()
    if criteria is None:
        return _page(request, "launch", title=_("Run evaluation"))
    offer = offer_for(criteria)
    if request.method == "POST":
        return _posted(request, offer, LaunchForm(request.POST))
    offer.tick(offer.remembered_ticks())
    return _choices_page(request, offer, LaunchForm.showing(Choices([], [])))


def _named(model: Any, pk: str) -> Any:
    try:
        return get_object_or_404(model, pk=pk)
    except ValueError:
        raise Http404 from None


def _default_criteria() -> Criteria | None:
    """That of the application which was last run."""
    in_order = Criteria.objects.order_by("-is_default", "pk")
    last_run = Run.objects.exclude(application=None).values("application")[:1]
    return in_order.filter(application__in=last_run).first() or in_order.first()


def _launch_url(criteria: Criteria) -> str:
    return reverse("admin:runs_run_launch", query={"criteria": criteria.pk})


def _again(request: HttpRequest, run: Run) -> HttpResponse:
    if run.criteria is None:
        messages.error(request, _("The Criteria of “%(run)s” has been deleted.") % {"run": run})
        return redirect("admin:runs_run_changelist")
    choices, offer = Choices.from_json(run.choices), offer_for(run.criteria)
    ticks = (choices.version_ids, choices.task_ids, choices.metric_ids)
    offer.tick(dict(zip(("versions", "tasks", "metrics"), ticks, strict=True)))
    return _choices_page(request, offer, LaunchForm.showing(choices), again=run)


def _posted(request: HttpRequest, offer: Offer, form: LaunchForm) -> HttpResponse:
    step, ticks = request.POST.get("step"), form.ticks
    if step in ("switch", "confirm"):
        offer.remember(ticks, offer.disabled_with(ticks["versions"]))
    if step == "switch":
        return redirect(_launch_url(_named(Criteria, request.POST.get("switch_to", ""))))
    problems = problems_of(form)
    if step in ("confirm", "start") and not problems:
        try:
            return (_start if step == "start" else _confirmation)(request, offer.criteria, form)
        except RunError as error:
            problems = [str(error)]
    offer.tick(ticks)
    return _choices_page(request, offer, form, problems=problems)


def _page(request: HttpRequest, template: str, **context: Any) -> HttpResponse:
    context |= admin.site.each_context(request) | {"currency": settings.CURRENCY}
    return render(request, f"admin/runs/run/{template}.html", context)


def _choices_page(request: HttpRequest, offer: Offer, form: LaunchForm, **more: Any) -> Any:
    others = Criteria.objects.select_related("application").order_by("application__name", "pk")
    return _page(
        request,
        "launch",
        title=_("Run evaluation"),
        offer=offer,
        form=form,
        action=_launch_url(offer.criteria),
        all_criteria=others,
        **more,
    )


def _confirmation(
    request: HttpRequest, criteria: Criteria, form: LaunchForm, name_problems: Any = ()
) -> HttpResponse:
    selection = select(criteria, form.choices)
    newest = Run.objects.values_list("pk", flat=True).first() or 0
    return _page(
        request,
        "confirm",
        title=_("Confirm the run"),
        criteria=criteria,
        form=form,
        choices=form.choices,
        action=_launch_url(criteria),
        selection=selection,
        is_trial=any(t.row_count < t.task.benchmark_set.row_count for t in selection.tasks),
        estimate=estimate(selection),
        after=newest,
        name=default_name(newest + 1),
        problems=name_problems,
    )


def _start(request: HttpRequest, criteria: Criteria, form: LaunchForm) -> HttpResponse:
    start = StartForm(request.POST)
    if not start.is_valid():
        return _confirmation(request, criteria, form, problems_of(start))
    name, after = start.cleaned_data["name"], start.cleaned_data["after"]
    name = "" if name == default_name(after + 1) else name
    with transaction.atomic():
        # The second request of a double click waits here, and then finds the run of the first.
        Criteria.objects.select_for_update(no_key=True).get(pk=criteria.pk)
        run = _started_already(request, criteria, form.choices, name, after)
        run = run or start_run(criteria, form.choices, name=name, user=request.user)
    messages.success(request, _("“%(run)s” has started.") % {"run": run})
    return redirect(reverse("admin:runs_run_changelist", query={"open": run.pk}))


def _started_already(
    request: HttpRequest, criteria: Criteria, choices: Choices, name: str, after: int
) -> Run | None:
    since = criteria.runs.filter(pk__gt=after, created_by=request.user.get_username())
    same = (run for run in since if run.choices == choices.as_json())
    return next((run for run in same if run.name == (name or default_name(run.pk))), None)
