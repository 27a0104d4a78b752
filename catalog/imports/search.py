"""Find a set's rows by any of their text."""

from typing import Any

from django.db import connection
from django.db.models import BooleanField, F, Func, Q, QuerySet

from catalog.models import BenchmarkSet, Row, RowMetadata


class AnyCellContains(Func):
    """Looks in the cells alone: the JSON text would match column names, and miss quotes."""

    output_field = BooleanField()

    def __init__(self, text: str) -> None:
        super().__init__(F("values"))
        self.pattern = f"%{connection.ops.prep_for_like_query(text)}%"

    def as_sqlite(self, compiler: Any, connection: Any, **_extra: Any) -> Any:
        return self._exists(compiler, "json_each", "LIKE")

    def as_postgresql(self, compiler: Any, connection: Any, **_extra: Any) -> Any:
        return self._exists(compiler, "jsonb_each_text", "ILIKE")

    def _exists(self, compiler: Any, each: str, like: str) -> tuple[str, list[str]]:
        column, _none = compiler.compile(self.get_source_expressions()[0])
        sql = f"EXISTS (SELECT 1 FROM {each}({column}) WHERE value {like} %s ESCAPE '\\')"
        return sql, [self.pattern]


def search_rows(benchmark_set: BenchmarkSet, text: str) -> QuerySet[Row]:
    rows = benchmark_set.current_rows().order_by("position")
    if not text:
        return rows
    metadata = RowMetadata.objects.filter(AnyCellContains(text), benchmark_set=benchmark_set.pk)
    return rows.filter(
        Q(key__icontains=text) | Q(AnyCellContains(text)) | Q(key__in=metadata.values("key"))
    )
