"""Reading the catalog."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router

from catalog.api import replies
from catalog.api.access import staff_with
from catalog.api.fields import Id, Text
from catalog.api.paging import Page, Paging, page_of
from catalog.api.summaries import gettext_lazy as _
from catalog.imports.tables import cells_of, set_table
from catalog.models import Application, BenchmarkSet, Criteria, EvaluationModel, Row, Version

router = Router(tags=["catalog"])


class ByName(Paging):
    name: Text | None = None


class InApplication(ByName):
    application_id: Id | None = None


def _listed(request: HttpRequest, wanted: ByName, found: QuerySet[Any]) -> Any:
    return page_of(request, wanted, found.filter(**wanted.filters()))


@router.get(
    "/applications",
    response=Page[replies.ApplicationReply],
    auth=staff_with("view_application"),
    summary=_("List the applications"),
)
def applications(request: HttpRequest, wanted: Query[ByName]) -> Any:
    return _listed(request, wanted, Application.objects.prefetch_related("modules"))


@router.get(
    "/criteria",
    response=Page[replies.CriteriaReply],
    auth=staff_with("view_criteria"),
    summary=_("List the Criteria"),
)
def criteria_list(request: HttpRequest, wanted: Query[InApplication]) -> Any:
    return _listed(request, wanted, Criteria.objects.all())


@router.get(
    "/criteria/{int:criteria_id}",
    response=replies.CriteriaTree,
    auth=staff_with("view_criteria"),
    summary=_("Read a Criteria with its tasks, metrics and limits"),
)
def criteria(request: HttpRequest, criteria_id: int) -> Any:
    whole = Criteria.objects.prefetch_related("tasks__metrics", "tasks__sub_group")
    return get_object_or_404(whole, pk=criteria_id)


@router.get(
    "/versions",
    response=Page[replies.VersionReply],
    auth=staff_with("view_version"),
    summary=_("List the versions"),
)
def versions(request: HttpRequest, wanted: Query[InApplication]) -> Any:
    return _listed(request, wanted, Version.objects.filter(application__is_hidden=False))


@router.get(
    "/models",
    response=Page[replies.EndpointReply],
    auth=staff_with("view_evaluationmodel"),
    summary=_("List the evaluation models"),
)
def models(request: HttpRequest, wanted: Query[ByName]) -> Any:
    return _listed(request, wanted, EvaluationModel.objects.all())


@router.get(
    "/benchmark-sets",
    response=Page[replies.SetReply],
    auth=staff_with("view_benchmarkset"),
    summary=_("List the benchmark sets"),
)
def benchmark_sets(request: HttpRequest, wanted: Query[InApplication]) -> Any:
    return _listed(request, wanted, BenchmarkSet.objects.filter(application__is_hidden=False))


@router.get(
    "/benchmark-sets/{int:set_id}/rows",
    response=Page[dict[str, str]],
    auth=staff_with("view_benchmarkset"),
    summary=_("List a benchmark set's rows"),
)
def rows(request: HttpRequest, set_id: int, paging: Query[Paging]) -> Any:
    benchmark_set = get_object_or_404(BenchmarkSet, pk=set_id)
    header, _all_cells = set_table(benchmark_set)

    def shown(some: list[Row]) -> list[dict[str, str]]:
        return [dict(zip(header, cells, strict=True)) for cells in cells_of(benchmark_set, some)]

    return page_of(request, paging, benchmark_set.current_rows(), "position", shown)
