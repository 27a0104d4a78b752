"""A set or an output file as a table, read a page at a time."""

from collections.abc import Iterator, Sequence

from django.db.models import Max, Min

from catalog import keys
from catalog.imports.roles import KEPT
from catalog.keys import Role
from catalog.models import BenchmarkSet, OutputFile, Row, RowMetadata, UploadedOutput

_PAGE = 500
Cells = Iterator[list[str]]


def set_table(benchmark_set: BenchmarkSet) -> tuple[list[str], Cells]:
    cells = (each for page in row_pages(benchmark_set) for each in cells_of(benchmark_set, page))
    return [keys.ID, *benchmark_set.columns_with(*KEPT)], cells


def outputs_table(output_file: OutputFile) -> tuple[list[str], Cells]:
    cells = (
        [output.key, *(output.values.get(key, "") for key in output_file.keys)]
        for page in output_pages(output_file)
        for output in page
    )
    return [keys.ID, *output_file.keys], cells


def output_pages(output_file: OutputFile) -> Iterator[list[UploadedOutput]]:
    # The file's index is by id, so paging within it would sort the whole file for every page.
    ends = output_file.outputs.aggregate(first=Min("pk", default=1), last=Max("pk", default=0))
    for start in range(ends["first"], ends["last"] + 1, _PAGE):
        page = UploadedOutput.objects.filter(pk__range=(start, start + _PAGE - 1)).order_by("pk")
        yield [output for output in page if output.file_id == output_file.pk]


def cells_of(benchmark_set: BenchmarkSet, rows: Sequence[Row]) -> Cells:
    """Each row's id and cells, with its latest metadata, in one query."""
    found = RowMetadata.objects.filter(
        benchmark_set=benchmark_set.pk, key__in=[row.key for row in rows]
    )
    metadata = dict(found.values_list("key", "values"))
    columns = [(name, role) for name, role in benchmark_set.columns if role in KEPT]
    for row in rows:
        of_row = metadata.get(row.key, {})
        cells = (
            (of_row if role == Role.METADATA else row.values).get(n, "") for n, role in columns
        )
        yield [row.key, *cells]


def row_pages(benchmark_set: BenchmarkSet) -> Iterator[list[Row]]:
    """By position, so that no cursor stays open while the caller writes or waits."""
    rows, last = benchmark_set.current_rows().order_by("position"), -1
    while page := list(rows.filter(position__gt=last)[:_PAGE]):
        yield page
        last = page[-1].position
