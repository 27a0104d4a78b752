"""Going through the upload pages with a test client."""

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from catalog.imports import set_table


def url(name, *args, **query):
    return reverse(f"admin:catalog_{name}", args=args, query=query)


def send(client, address, content, file_name="faq.csv", **fields):
    """Returns the address of the preview."""
    content = content.encode() if isinstance(content, str) else content
    response = client.post(address, {"file": SimpleUploadedFile(file_name, content), **fields})
    assert response.status_code == 302, response.context["form"].errors
    return response.url


def send_new(client, criteria, content, file_name="faq.csv", **fields):
    fields["application"] = criteria.application_id
    return send(client, url("benchmarkset_add"), content, file_name, **fields)


def confirm(client, preview, **choices):
    return client.post(preview, {"import": "", **choices}, follow=True)


def table(benchmark_set):
    benchmark_set.refresh_from_db()
    header, rows = set_table(benchmark_set)
    return [header, *rows]
