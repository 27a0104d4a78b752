"""Runs, and how far they have got."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from catalog.api.access import Token
from catalog.api.fields import Exact, Id
from catalog.api.paging import Page, Paging, page_of
from catalog.api.summaries import gettext_lazy as _
from runs.models import Run
from runs.progress import FetchState, MetricState, progress_of

may_read = Token("runs.view_run")
router = Router(tags=["runs"], auth=may_read)


class RunReply(Schema):
    id: int = Field(validation_alias="run.id")
    name: str = Field(validation_alias="run.name")
    application: str = Field(validation_alias="run.application_name")
    criteria: str = Field(validation_alias="run.criteria_name")
    criteria_id: int | None = Field(validation_alias="run.criteria_id")
    state: Run.State = Field(validation_alias="run.state")
    is_active: bool = Field(validation_alias="run.is_active")
    pause_reason: str = Field(validation_alias="run.pause_reason")
    sample_size: int | None = Field(validation_alias="run.sample_size")
    spending_cap: Exact | None = Field(validation_alias="run.spending_cap")
    created_by: str = Field(validation_alias="run.created_by")
    created_at: datetime = Field(validation_alias="run.created_at")
    finished_at: datetime | None = Field(validation_alias="run.finished_at")
    is_partial: bool
    percent: int
    seconds_left: float | None
    errors: int


class ScoringReply(Schema):
    metric: str = Field(validation_alias="scoring.metric.name")
    state: MetricState
    scored: int = Field(validation_alias="scoring.scored")
    errors: int = Field(validation_alias="scoring.errors")
    mean: float | None = Field(validation_alias="scoring.mean")


class FetchReply(Schema):
    task: str = Field(validation_alias="fetch.task.name")
    version: str = Field(validation_alias="fetch.version.name")
    state: FetchState
    rows: int
    fetched: int = Field(validation_alias="fetch.fetched")
    errors: int = Field(validation_alias="fetch.errors")
    metrics: list[ScoringReply]


class RunDetail(RunReply):
    fetches: list[FetchReply]


class RunFilter(Paging):
    application_id: Id | None = None
    criteria_id: Id | None = None
    state: Run.State | None = None


@router.get("/runs", response=Page[RunReply], summary=_("List the runs, newest first"))
def runs(request: HttpRequest, wanted: Query[RunFilter]) -> Any:
    found = Run.objects.filter(**wanted.filters())
    return page_of(request, wanted, found, "-pk", progress_of)


@router.get("/runs/{int:run_id}", response=RunDetail, summary=_("Watch a run"))
def watch(request: HttpRequest, run_id: int) -> Any:
    return progress_of([get_object_or_404(Run, pk=run_id)])[0]
