"""The buttons of the run list. Each changes one run, and answers with what to tell the user."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from runs import control
from runs.admin.forms import CapForm, EvaluateForm, NameForm, problems_of
from runs.choices import RunError
from runs.models import Run

Action = Callable[[HttpRequest, Run], str]


def _cleaned(form: forms.Form) -> dict[str, Any]:
    if not form.is_valid():
        raise RunError(" ".join(problems_of(form)))
    return form.cleaned_data


def stop(request: HttpRequest, run: Run) -> str:
    control.stop(run)
    return _("“%(run)s” has stopped. All that it had done is kept.")


@transaction.atomic
def resume(request: HttpRequest, run: Run) -> str:
    if "spending_cap" in request.POST and not run.is_active:
        cap = _cleaned(CapForm(request.POST))["spending_cap"]
        if cap != run.spending_cap:
            control.set_spending_cap(run, cap, request.user)
    control.resume(run, request.user)
    control.require_room_under_cap(run)
    return _("“%(run)s” goes on from where it was.")


def retry(request: HttpRequest, run: Run) -> str:
    control.retry(run, request.user)
    return _("The errors of “%(run)s” are being retried.")


def evaluate(request: HttpRequest, run: Run) -> str:
    control.evaluate(run, _cleaned(EvaluateForm(request.POST))["metric"] or None, request.user)
    return _("The outputs of “%(run)s” are being scored.")


def rename(request: HttpRequest, run: Run) -> str:
    run.name = _cleaned(NameForm(request.POST))["name"]
    run.save(update_fields=["name"])
    return _("The run is now named “%(run)s”.")


ACTIONS: list[Action] = [stop, resume, retry, evaluate, rename]


@permission_required("runs.change_run", raise_exception=True)
@require_POST
def perform(request: HttpRequest, run_id: int, action: Action) -> HttpResponse:
    """The query string is the list's own, so the user comes back to it as it was."""
    run = get_object_or_404(Run, pk=run_id)
    try:
        messages.success(request, action(request, run) % {"run": run})
    except RunError as error:
        messages.error(request, str(error))
    return redirect(reverse("admin:runs_run_changelist", query=request.GET))
