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


def download(
    name: str, suffix: str, header: Sequence[str], rows: Iterable[Iterable[object]]
) -> StreamingHttpResponse:
    filename = f"{name.replace('/', ' ')}.{suffix}"
    if suffix == "xlsx":
        file = TemporaryFile()  # noqa: SIM115 - the response closes it
        write_xlsx(file, [(name, header, rows)])
        file.seek(0)
        return FileResponse(file, as_attachment=True, filename=filename)
    if suffix not in _STREAMS:
        raise Http404
    chunks, content_type = _STREAMS[suffix]
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    return StreamingHttpResponse(chunks(header, rows), content_type, headers=headers)
