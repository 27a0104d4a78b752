"""The Filtered result's filters for a cluster and for a metadata value."""

from typing import Any

from django.db.models import BooleanField, Exists, Func, OuterRef, Q
from django.http import QueryDict

from catalog.models import RowMetadata
from catalog.text import storable
from reports.frame import Frame, chosen
from reports.models import Cluster, Clustering
from reports.selection import Filter


class HasValue(Func):
    """Django's key lookups read a key of digits as an index, and SQLite's “true” as a boolean."""

    output_field = BooleanField()

    def __init__(self, field: str, key: str, value: str) -> None:
        super().__init__(field)
        self.pair = key, value

    def _with(self, compiler: Any, template: str) -> tuple[str, Any]:
        column, parameters = compiler.compile(self.source_expressions[0])
        return template.format(column), (*parameters, *self.pair)

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> tuple[str, Any]:
        pairs = (
            "EXISTS (SELECT 1 FROM json_each({}) AS pair WHERE pair.key = %s AND pair.value = %s)"
        )
        return self._with(compiler, pairs)

    def as_postgresql(self, compiler: Any, connection: Any, **extra: Any) -> tuple[str, Any]:
        return self._with(compiler, "({} ->> %s::text) = %s")


def by_metadata(frame: Frame, query: QueryDict) -> Filter | None:
    if "key" not in query or "value" not in query:
        return None
    key, value = storable(query.get("key", "")), storable(query.get("value", ""))
    latest = RowMetadata.objects.filter(
        HasValue("values", key, value),
        benchmark_set=OuterRef("row__benchmark_set"),
        key=OuterRef("row__key"),
    )
    return Filter(
        f"{key} = {value}",
        ("key", "value"),
        condition=lambda _results: Q(Exists(latest)),
        is_by_row=True,
    )


def by_cluster(frame: Frame, query: QueryDict) -> Filter | None:
    if not (number := query.get("cluster")):
        return None
    clusters = Cluster.objects.filter(clustering__report=frame.report).select_related("clustering")
    cluster = chosen(number, clusters)
    if is_by_row := cluster.clustering.subject == Clustering.Subject.QUERIES:
        condition = Q(row__in=cluster.members.values("row"))
    else:
        condition = Q(
            Exists(cluster.members.filter(row=OuterRef("row"), scoring=OuterRef("scoring")))
        )
    return Filter(
        str(cluster), ("cluster",), condition=lambda _results: condition, is_by_row=is_by_row
    )
