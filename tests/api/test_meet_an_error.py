import re
from uuid import uuid4

import pytest
from django.contrib.auth.models import Permission

from catalog.models import Application
from evalsite import roles
from evalsite.api.urls import MAX_REQUEST_BYTES, openapi_schema
from tests import factories
from tests.api.calling import caller, error_of, send

ROUTES = [
    (method, re.sub("{.*?}", "1", path.replace("{upload_id}", str(uuid4()))))
    for path, methods in openapi_schema()["paths"].items()
    for method in methods
]
READS = {(method, path) for method, path in ROUTES if method == "get"}
RUN_READS = {(method, path) for method, path in READS if path.startswith("/api/runs")}


def allowed(client):
    statuses = {route: client.generic(route[0].upper(), route[1]).status_code for route in ROUTES}
    assert max(statuses.values()) < 500
    return {route for route, status in statuses.items() if status not in (401, 403)}


def test_each_role_may_do_what_it_may_on_the_pages(client, db):
    assert allowed(client) == allowed(caller(factories.user())) == set()
    assert allowed(caller(factories.user(roles.REVIEWER))) == RUN_READS
    assert allowed(caller(factories.user(roles.OPERATOR))) == set(ROUTES)
    pricing = allowed(caller(factories.user(roles.PRICING_ADMINISTRATOR)))
    assert pricing == {route for route in READS if "/uploads/" not in route[1]}


def test_every_permission_is_not_enough_without_being_staff(db):
    user = factories.user()
    user.user_permissions.set(Permission.objects.all())
    assert allowed(caller(user)) == RUN_READS


def test_the_reference_needs_a_login(client, db):
    assert client.get("/api/docs").url.startswith("/login/")
    assert client.get("/api/openapi.json")["WWW-Authenticate"] == "Bearer"


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/api/", 404),
        ("/api/nothing/here", 404),
        (f"/api/runs/{10**30}", 404),
        (f"/api/criteria/{10**30}", 404),
        ("/api/runs/%00", 404),
        (f"/api/runs?after={10**30}", 422),
        ("/api/runs?limit=0", 422),
        ("/api/applications?name=a%00b", 422),
        ("/api/runs/1/stop", 405),
    ],
)
def test_a_bad_address_gets_the_one_shape(db, path, status):
    error_of(caller(factories.user(roles.OPERATOR)).get(path), status)


def test_a_bad_body_gets_the_one_shape(as_operator):
    def post(body, content_type="application/json", path="/api/runs", **extra):
        return as_operator.generic("POST", path, body, content_type, **extra)

    error_of(post("{"), 400)
    error_of(post("[" * 100_000), 400)
    error_of(post("x", "multipart/form-data", "/api/suites"), 400)
    error_of(post(" " * 3_000_000), 413)
    error_of(post("{}", CONTENT_LENGTH=str(MAX_REQUEST_BYTES + 1)), 413)
    error_of(post(r'{"criteria_id": 1, "version_ids": [1], "name": "\ud800"}'), 422)
    refused = send(as_operator, "/api/runs", criteria_id=10**30, version_ids=[1], name="\0", cap=5)
    assert {each["name"] for each in error_of(refused, 422)["fields"]} == {
        *("criteria_id", "name", "cap")
    }


def test_korean_is_sent_as_it_reads(as_operator):
    refused = as_operator.get("/api/nothing", headers={"Accept-Language": "ko"})
    assert "주소" in refused.text
    Application.objects.create(name="상담 챗봇")
    assert "상담 챗봇" in as_operator.get("/api/applications").text
    error_of(as_operator.generic("POST", "/api/runs", r'{"\ud800": 1}', "application/json"), 422)
