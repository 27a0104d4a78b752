"""A table as a response that the browser saves."""

from collections.abc import Iterable, Sequence
from tempfile import TemporaryFile

from django.http import FileResponse, Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header

from catalog.tabular import csv_chunks, jsonl_chunks, write_xlsx

_STREAMS = {
    "csv": (csv_chunks, "text/csv; charset=utf-8"),
    "jsonl": (jsonl_chunks, "application/jsonl; charset=utf-8"),
}


def _filename(name: str, suffix: str) -> str:
    return f"{name.replace('/', ' ')}.{suffix}"


def xlsx_download(
    name: str, sheets: Iterable[tuple[str, Sequence[str], Iterable[Iterable[object]]]]
) -> FileResponse:
    file = TemporaryFile()  # noqa: SIM115 - the response closes it
    write_xlsx(file, sheets)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=_filename(name, "xlsx"))


def download(
    name: str, suffix: str, header: Sequence[str], rows: Iterable[Iterable[object]]
) -> StreamingHttpResponse:
    if suffix == "xlsx":
        return xlsx_download(name, [(name, header, rows)])
    if suffix not in _STREAMS:
        raise Http404
    chunks, content_type = _STREAMS[suffix]
    headers = {"Content-Disposition": content_disposition_header(True, _filename(name, suffix))}
    return StreamingHttpResponse(chunks(header, rows), content_type, headers=headers)
