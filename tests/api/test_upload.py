import pytest
from django.contrib.auth.models import Permission

from catalog.api import uploads as routes
from catalog.imports import uploads
from catalog.models import Application, BenchmarkSet, Upload, Version
from evalsite import roles
from evalsite.api.urls import openapi_schema
from tests import factories
from tests.api.calling import all_items, caller, error_of, send, upload, zipped
from tests.processes import work

ROWS = "id,질문,정답,topic\n007,안녕?,네,인사\n8,Why?,Because,other\n"
SUITE = """
application = "Bot"
criteria = "Release"
[versions.v1]
url = "http://127.0.0.1:1/"
body = {{ query = "{{{{query}}}}" }}
outputs = {{ response = "answer" }}
{extra}
[[tasks]]
name = "Questions"
area = "general"
benchmark = "{benchmark}"
metrics = [{{ kind = "exact_match" }}]
"""


def new_set(client, content=ROWS, **fields):
    application, _created = Application.objects.get_or_create(name="Bot")
    fields = {"application_id": application.pk, "name": "FAQ"} | fields
    return upload(client, "/api/benchmark-sets", content, **fields)


def load(client, extra="", benchmark="rows.csv", **fields):
    files = {"suite.toml": SUITE.format(extra=extra, benchmark=benchmark), "rows.csv": ROWS}
    return upload(client, "/api/suites", zipped(files), "suite.zip", **fields)


def test_a_set_is_made_appended_to_and_replaced(as_operator):
    made = new_set(as_operator, ROWS.encode("cp949"), inputs=["topic"])
    assert (made.status_code, made.json()["rows_imported"]) == (201, 2)
    assert made.json()["roles"]["topic"] == "input"
    error_of(new_set(as_operator), 409)
    rows = f"/api/benchmark-sets/{made.json()['benchmark_set_id']}/rows"
    more = "id,query,expected_response,topic\n9,q,a,t\n"
    for mode, ids in (("append", ["007", "8", "9"]), ("replace", ["9"])):
        assert upload(as_operator, rows, more, mode=mode).status_code == 201
        assert [row["id"] for row in all_items(as_operator, rows)] == ids


def test_a_refused_file_leaves_nothing(as_operator, monkeypatch):
    assert "“8”" in error_of(new_set(as_operator, ROWS + "8,a,b,c\n"), 422)["message"]
    assert "topics" in error_of(new_set(as_operator, inputs=["topics"]), 422)["message"]
    monkeypatch.setattr(routes, "MAX_FILE_BYTES", 10)
    error_of(new_set(as_operator), 413)
    assert not (BenchmarkSet.objects.exists() or Upload.objects.exists())
    assert not list(Upload.folder().glob("*"))


def test_a_large_file_is_imported_in_the_background(as_operator, monkeypatch):
    monkeypatch.setattr(uploads, "SMALL_TEXT_BYTES", 10)
    started = new_set(as_operator)
    assert (started.status_code, started.json()["state"]) == (202, "importing")
    work()
    ended = as_operator.get(f"/api/uploads/{started.json()['id']}").json()
    assert (ended["state"], ended["rows_imported"]) == ("imported", 2)


def test_outputs_go_to_an_uploaded_version_of_the_same_application(as_operator):
    set_id = new_set(as_operator).json()["benchmark_set_id"]
    fields = {"application_id": Application.objects.get().pk, "name": "nightly"}
    version = send(as_operator, "/api/versions", **fields).json()
    error_of(send(as_operator, "/api/versions", **fields), 409)
    path, outputs = f"/api/versions/{version['id']}/outputs", "id,response\n007,네\n"
    assert upload(as_operator, path, outputs, benchmark_set_id=set_id).status_code == 201
    assert Version.objects.get().output_file(set_id).outputs.get().values == {"response": "네"}
    foreign = factories.benchmark_set(factories.criteria().application, factories.questions(1))
    error_of(upload(as_operator, path, outputs, benchmark_set_id=foreign.pk), 404)


def test_a_suite_is_previewed_and_then_loaded(as_operator):
    previewed = load(as_operator, preview=True).json()
    assert previewed["criteria_id"] is None
    assert not Application.objects.exists()
    loaded = load(as_operator).json()
    assert loaded["changes"] == previewed["changes"] != []
    assert loaded["version_ids"] == [Version.objects.get().pk]


def test_a_suite_reads_neither_the_servers_files_nor_its_environment(
    as_operator, tmp_path, monkeypatch
):
    (tmp_path / "private.csv").write_text(ROWS)
    refused = load(as_operator, benchmark=tmp_path / "private.csv")
    assert "outside the suite" in error_of(refused, 422)["message"]
    monkeypatch.setenv("BOT_TOKEN", "of the server")
    loaded = load(as_operator, 'headers_env = { Authorization = "BOT_TOKEN" }').json()
    assert "BOT_TOKEN" in loaded["notes"][0]
    assert Version.objects.get().encrypted_secrets == ""


@pytest.mark.parametrize(
    "change", ["price = { input = 1, output = 2 }", 'tokens = { input = "a", output = "b" }']
)
def test_prices_and_token_paths_need_staff_with_the_pricing_permission(
    as_operator, as_reviewer, change
):
    outsider = factories.user()
    outsider.user_permissions.set(Permission.objects.all())
    error_of(load(as_reviewer, change), 403)
    error_of(load(caller(outsider), change), 403)
    assert "pricing permission" in error_of(load(as_operator, change), 422)["message"]
    assert not Version.objects.exists()
    both = factories.user(roles.OPERATOR, roles.PRICING_ADMINISTRATOR)
    assert load(caller(both), change).status_code == 200
    assert Version.objects.get().input_price or Version.objects.get().input_tokens_path


def test_no_route_has_a_field_for_a_price_or_a_token_path(as_operator):
    """So a suite is the only way to one."""
    described = openapi_schema()
    schemas = described["components"]["schemas"]
    taken = set()
    for methods in described["paths"].values():
        for operation in methods.values():
            for body in operation.get("requestBody", {}).get("content", {}).values():
                named = body["schema"].get("$ref", "").rpartition("/")[2]
                taken |= set(schemas.get(named, body["schema"])["properties"])
    assert {"spending_cap", "file"} <= taken
    assert not [name for name in taken if "price" in name or "token" in name]
    fields = {"application_id": factories.criteria().application_id, "name": "v1"}
    error_of(send(as_operator, "/api/versions", input_price=1, **fields), 422)
    assert not Version.objects.exists()
