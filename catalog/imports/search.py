"""Find a set's rows by any of their text."""

from typing import Any

from django.db import connection
from django.db.models import BooleanField, F, Func, Q, QuerySet

from catalog.bulk import json_text
from catalog.models import BenchmarkSet, Row, RowMetadata
from catalog.models.fields import VerbatimJSONField


class AnyCellContains(Func):
    """Looks in the cells alone: the JSON text would match column names, and miss quotes."""

    output_field = BooleanField()

    def __init__(self, text: str) -> None:
        super().__init__(F("values"))
        self.text = text
        self.pattern = f"%{connection.ops.prep_for_like_query(text)}%"

    def as_sqlite(self, compiler: Any, connection: Any, **_extra: Any) -> Any:
        return self._in_json_text(compiler, "json_each({})", "LIKE")

    def as_postgresql(self, compiler: Any, connection: Any, **_extra: Any) -> Any:
        # Folding case is most of the time, and Korean and numbers have none.
        like = "LIKE" if self.text.lower() == self.text.upper() else "ILIKE"
        if isinstance(self.get_source_fields()[0], VerbatimJSONField):
            return self._in_json_text(compiler, "json_each_text({}::json)", like)
        return self._exists(compiler, "jsonb_each_text({})", like)

    def _in_json_text(self, compiler: Any, each: str, like: str) -> tuple[str, list[str]]:
        sql, parameters = self._exists(compiler, each, like)
        if json_text(self.text) != f'"{self.text}"':
            return sql, parameters
        # JSON spells this text as it is, so most records are ruled out without being parsed.
        return f"({self._column(compiler)} {like} %s ESCAPE '\\' AND {sql})", parameters * 2

    def _column(self, compiler: Any) -> str:
        return compiler.compile(self.get_source_expressions()[0])[0]

    def _exists(self, compiler: Any, each: str, like: str) -> tuple[str, list[str]]:
        cells = each.format(self._column(compiler))
        sql = f"EXISTS (SELECT 1 FROM {cells} WHERE value {like} %s ESCAPE '\\')"
        return sql, [self.pattern]


def rows_with_text(set_id: int, revision: int, text: str) -> QuerySet[Row]:
    metadata = RowMetadata.objects.filter(AnyCellContains(text), benchmark_set=set_id)
    return Row.objects.at(set_id, revision).filter(
        Q(key__icontains=text) | Q(AnyCellContains(text)) | Q(key__in=metadata.values("key"))
    )


def search_rows(benchmark_set: BenchmarkSet, text: str) -> QuerySet[Row]:
    if not text:
        return benchmark_set.current_rows().order_by("position")
    return rows_with_text(benchmark_set.pk, benchmark_set.revision, text).order_by("position")
