import io
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from catalog.models import ApiToken


def caller(user):
    token = ApiToken.objects.issue(user, "tests")
    client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"})
    client.user, client.token = user, token
    return client


def send(client, path, **body):
    return client.post(path, body, content_type="application/json")


def upload(client, path, content, file_name="rows.csv", **fields):
    content = content.encode() if isinstance(content, str) else content
    return client.post(path, {"file": SimpleUploadedFile(file_name, content), **fields})


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as opened:
        for name, text in files.items():
            opened.writestr(name, text)
    return archive.getvalue()


def error_of(response, status):
    assert response.status_code == status, response.content
    (error,) = response.json().values()
    assert list(error) == ["code", "message", "fields"]
    assert error["message"]
    return error


def all_items(client, path):
    items = []
    while path:
        page = client.get(path).json()
        items, path = items + page["items"], page["next"]
    return items
