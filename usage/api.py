"""The route of a run's usage."""

from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext
from ninja import Field, Router, Schema
from ninja.errors import HttpError

from catalog.api.fields import Exact
from catalog.api.summaries import gettext_lazy as _
from runs.api.watching import may_read
from runs.models import Run
from usage.figures import Gap
from usage.totals import run_usage

router = Router(tags=["results"], auth=may_read)


class Amount(Schema):
    """An unknown amount is null, and `gap` says why. A total `excludes` those."""

    amount: Exact | None
    gap: Gap | None
    is_partial: bool
    excludes: int


class Amounts(Schema):
    cost: Amount
    tokens: Amount
    milliseconds: Amount = Field(validation_alias="time")


class ModelUsage(Amounts):
    name: str
    calls: int = Field(validation_alias="tally.calls")


class VersionUsage(ModelUsage):
    rows: int
    per_row: Amounts = Field(validation_alias="means")
    p95_milliseconds: Amount = Field(validation_alias="p95_latency")


class UsageReply(Schema):
    currency: str = Field(validation_alias="run.currency")
    versions: list[VersionUsage]
    version_totals: Amounts
    models: list[ModelUsage]
    model_totals: Amounts


@router.get(
    "/runs/{int:run_id}/usage",
    response=UsageReply,
    summary=_("Read a run's cost, tokens and latency"),
)
def usage(request: HttpRequest, run_id: int) -> Any:
    found = run_usage(get_object_or_404(Run, pk=run_id))
    if not found.is_ready:
        waiting = gettext("The usage is counted when the run has ended. Ask again shortly.")
        raise HttpError(409, (found.job and found.job.error) or waiting)
    return found
