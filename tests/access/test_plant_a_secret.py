"""Endpoints echo their keys in answers, reasons, cluster names and errors."""

import io
import zipfile
from pathlib import Path

from aiohttp import web
from django.conf import settings
from django.db import connection

from catalog.models import EvaluationModel, Version
from tests.access import scene
from tests.access.routes import address, addresses, routes
from tests.access.walk import client_of, content_of, table_contents
from tests.criteria.pages import submit
from tests.loopback import serving
from tests.runs.endpoints import service
from tests.setup.forms import model_form, page_of, version_form

BLANKED = b"[secret]"


def echo(request):
    return f" {request.headers['Authorization']}"


def echoing():
    answer = scene.endpoints(echo)

    async def reply(request, body):
        """Every endpoint fails on some row, and the embedding model always."""
        failing = {"/app": "요 1", "/v1/embeddings": ""}.get(request.path)
        if failing is None:
            failing = "요 3" if "response_format" in body else "요 2"
        if failing in str(body):
            return web.json_response({"error": {"message": echo(request)}}, status=400)
        return await answer(request, body)

    return service(override=reply)


def unzipped(content):
    """Workbooks and suites are zips."""
    if not content.startswith(b"PK"):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return b"".join(unzipped(archive.read(name)) for name in archive.namelist())


def pressed(client, made):
    """The replies to Test and Preview, which call with the stored secrets."""
    for model in EvaluationModel.objects.all():
        form = model_form(model.url, kind=model.kind)
        yield f"Test of {model.kind}", client.post(f"{page_of(model)}test/", form)
    for version in Version.objects.exclude(kind="uploaded"):
        is_http = version.kind == "http"
        fields = {"kind": version.kind, "url": version.url, "model": "m"}
        form = version_form(made.criteria, [("Authorization", "")] * is_http, **fields)
        yield f"Test of {version.kind}", client.post(f"{page_of(version)}test/", form)
    yield "Preview", submit(client, page_of(made.first("catalog.metric")), button="_preview")


def opened(client, made):
    urls, named = [address(route, made) for route in routes()], addresses(made)
    urls += [url.replace(".csv", ".xlsx") for url in urls if url.endswith(".csv")]
    urls += map(page_of, [*Version.objects.all(), *EvaluationModel.objects.all()])
    urls += [f"{named['reports:cases']}?{query}" for query in ("export=csv", "outcome=errors")]
    urls += [f"{named['runs:task']}?version={each.pk}" for each in made.run.versions.all()]
    return ((url, client.get(url)) for url in urls)


def files_of(site):
    folders = (settings.DATA_DIR, site.folder)
    return [path for folder in folders for path in Path(folder).rglob("*") if path.is_file()]


def test_a_planted_secret_is_found_nowhere(site, caplog):
    caplog.set_level("DEBUG", "catalog")
    site.env |= {"EVALSITE_LOG_LEVEL": "DEBUG", "EVALSITE_RUN_PROCESSES": "1"}
    site.start("serve", "--port", 0)
    client = client_of("superuser")
    with serving(echoing()) as server:
        made = scene.build(server, finish=scene.wait_for_the_workers)
        sent = {call.headers["Authorization"].split()[-1] for call in server.calls}
        places = {name: reply.content for name, reply in pressed(client, made)}
    assert sent == set(scene.SECRETS.values())
    assert [name for name, content in places.items() if BLANKED not in content] == []

    places |= {url: unzipped(content_of(reply)) for url, reply in opened(client, made)}
    places |= {table: str(rows).encode() for table, rows in table_contents().items()}
    named = addresses(made)
    for echoed in ("runs:task", "runs:export", "reports:workbook", "api:cases"):
        assert BLANKED in places[named[echoed]]

    # Closing any other handle on a SQLite file would drop this connection's locks.
    connection.close()
    places |= {str(path): path.read_bytes() for path in files_of(site)}
    places["this process's log"] = caplog.text.encode()
    assert [name for name, content in places.items() if b"planted-" in content] == []
