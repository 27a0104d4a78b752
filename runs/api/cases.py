"""A run's results, case by case."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from catalog.api.fields import Text
from catalog.api.paging import Page, Size, next_path
from catalog.api.summaries import gettext_lazy as _
from runs import export, views
from runs.api.watching import may_read
from runs.models import Run, Scoring
from runs.results import RowFilter, Show

router = Router(tags=["results"], auth=may_read)


class CaseReply(Schema):
    task: str = Field(validation_alias="scoring.fetch.task.name")
    id: str = Field(validation_alias="key")
    version: str = Field(validation_alias="scoring.fetch.version.name")
    metric: str = Field(validation_alias="scoring.metric.name")
    score: float | None
    success: bool | None = Field(validation_alias="is_correct")
    reason: str
    error: str
    row: dict[str, str] = Field(validation_alias="values")
    metadata: dict[str, str]
    outputs: dict[str, Any]
    extras: dict[str, Any]
    latency_ms: int | None


class CaseFilter(Size):
    after: str = Field("0-0", pattern=r"^[0-9]{1,18}-[0-9]{1,18}$")
    task: Text | None = None
    version: Text | None = None
    metric: Text | None = None
    show: Literal["correct", "incorrect", "errors"] | None = None

    def keeps(self, scoring: Scoring) -> bool:
        return (
            self.task in (None, scoring.fetch.task.name)
            and self.version in (None, scoring.fetch.version.name)
            and self.metric in (None, scoring.metric.name)
        )


def _pairs(scorings: list[Scoring], wanted: CaseFilter) -> Iterator[tuple[Scoring, int]]:
    last_scoring, last_row = map(int, wanted.after.split("-"))
    for scoring in sorted(scorings, key=lambda each: each.pk):
        if scoring.pk >= last_scoring:
            rows = RowFilter(scoring.fetch, [scoring], wanted.show or Show.ALL).row_ids()
            rows = rows.filter(row__gt=last_row if scoring.pk == last_scoring else 0)
            yield from ((scoring, row_id) for row_id in rows[: wanted.limit + 1])


@router.get("/runs/{int:run_id}/cases", response=Page[CaseReply], summary=_("List a run's cases"))
def cases(request: HttpRequest, run_id: int, wanted: Query[CaseFilter]) -> Any:
    every = export.scorings_of(get_object_or_404(Run, pk=run_id))
    scorings = list(filter(wanted.keeps, every))
    if every and not scorings:
        raise Http404  # A misspelt name must not read as "no incorrect cases".
    pairs = list(islice(_pairs(scorings, wanted), wanted.limit + 1))
    following = None
    if len(pairs) > wanted.limit:
        pairs.pop()
        following = next_path(request, f"{pairs[-1][0].pk}-{pairs[-1][1]}")
    return {"items": list(export.case_records(pairs)), "next": following}


@router.get("/runs/{int:run_id}/export", summary=_("Download all of a run's cases or outputs"))
def download(
    request: HttpRequest, run_id: int, format: Literal["csv", "xlsx", "jsonl"] = "csv"
) -> Any:
    return views.export_run(request, run_id, format)
