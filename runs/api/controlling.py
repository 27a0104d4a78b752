"""Starting, stopping, resuming and retrying."""

from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import Annotated, Any

from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext
from ninja import Status
from ninja.errors import HttpError
from pydantic import ConfigDict, Field

from catalog.api.access import staff_with
from catalog.api.fields import Id, Input, Text
from catalog.api.summaries import gettext_lazy as _
from catalog.models import Criteria
from runs import control
from runs.api.watching import RunDetail, router, watch
from runs.choices import MAX_SAMPLE_SIZE, Choices, RunError
from runs.launch import start_run
from runs.models import Run

control_route = partial(router.post, response=RunDetail, auth=staff_with("change_run", app="runs"))
Ids = Annotated[list[Id], Field(max_length=10_000)]
Money = Annotated[Decimal, Field(gt=0, le=10**9 - 1, decimal_places=6)]


class Cap(Input):
    """`null` removes it."""

    spending_cap: Money | None


class NewRun(Input):
    """Without `task_ids` or `metric_ids`, it takes all of them."""

    # The reference page would otherwise fill in every option, and start a trial of one row.
    model_config = ConfigDict(json_schema_extra={"example": {"criteria_id": 1, "version_ids": [1]}})

    criteria_id: Id
    version_ids: Ids
    task_ids: Ids | None = None
    metric_ids: Ids | None = None
    name: Text = ""
    outputs_only: bool = False
    sample_size: int | None = Field(None, ge=1, le=MAX_SAMPLE_SIZE)
    spending_cap: Money | None = None


def _choices(criteria: Criteria, given: NewRun) -> Choices:
    known = list(criteria.application.versions.values_list("pk", flat=True))
    everything = Choices.everything(criteria, known)
    wanted = given.model_dump(exclude={"criteria_id", "name"}, exclude_none=True)
    # A launch passes over an id that it does not know, and a gate would then test too little.
    for field in ("version_ids", "task_ids", "metric_ids"):
        if unknown := set(wanted.get(field, ())) - set(getattr(everything, field)):
            message = gettext("%(field)s has %(id)s, which is not one of this Criteria's.")
            raise RunError(message % {"field": field, "id": min(unknown)})
    return replace(everything, **wanted)


@router.post(
    "/runs",
    response={201: RunDetail},
    auth=staff_with("add_run", app="runs"),
    summary=_("Start a run"),
)
def start(request: HttpRequest, given: NewRun) -> Any:
    criteria = get_object_or_404(Criteria, pk=given.criteria_id)
    try:
        run = start_run(criteria, _choices(criteria, given), name=given.name, user=request.user)
    except RunError as error:
        raise HttpError(422, str(error)) from None
    return Status(201, watch(request, run.pk))


@control_route("/runs/{int:run_id}/stop", summary=_("Stop a run"))
def stop(request: HttpRequest, run_id: int) -> Any:
    control.stop(get_object_or_404(Run, pk=run_id))
    return watch(request, run_id)


@control_route("/runs/{int:run_id}/resume", summary=_("Resume a stopped or paused run"))
def resume(request: HttpRequest, run_id: int) -> Any:
    run = get_object_or_404(Run, pk=run_id)
    with transaction.atomic():
        control.resume(run, request.user)
        control.require_room_under_cap(run)
    return watch(request, run_id)


@control_route("/runs/{int:run_id}/retry", summary=_("Retry a run's errors"))
def retry(request: HttpRequest, run_id: int) -> Any:
    control.retry(get_object_or_404(Run, pk=run_id), request.user)
    return watch(request, run_id)


@control_route(
    "/runs/{int:run_id}/spending-cap",
    summary=_("Change or remove the spending cap of a run that is not running"),
)
def set_cap(request: HttpRequest, run_id: int, given: Cap) -> Any:
    control.set_spending_cap(get_object_or_404(Run, pk=run_id), given.spending_cap, request.user)
    return watch(request, run_id)
