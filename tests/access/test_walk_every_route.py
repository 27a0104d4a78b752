from contextlib import contextmanager, nullcontext
from copy import deepcopy
from http.cookies import SimpleCookie
from unittest.mock import patch
from urllib.parse import urlencode, urlsplit

import pytest
from django.core.management import call_command
from django.template.backends.django import Template
from django.urls import resolve, reverse

from evalsite.admin_site import EvalsiteAdminSite
from tests.access import rules, scene
from tests.access.routes import address, routes, step_of
from tests.access.rules import rule_for
from tests.access.walk import Attempt, client_of, content_of, table_contents, undone
from tests.loopback import serving

pytestmark = pytest.mark.django_db

READS = ["GET", "HEAD", "OPTIONS"]
WRITES = ["POST", "PUT", "PATCH", "DELETE"]
FORGED = "POST with no CSRF token"
FORM = "application/x-www-form-urlencoded"
# Figures that are worked out when they are first read.
CACHES = {"reports_breakdown"}


def methods_of(who):
    return {"superuser": ["GET", "POST", FORGED], "no role": ["GET", "POST"]}.get(
        who, READS + WRITES
    )


def is_api(route):
    return route.name.startswith("api:") and route.name != "api:reference"


def send(client, route, method, url, fields):
    """API routes get the user's token in place of their cookies, unless the request is forged."""
    by_token = client.token and is_api(route) and method != FORGED
    headers = {"Authorization": f"Bearer {client.token}"} if by_token else {}
    cookies, client.cookies = (
        client.cookies,
        SimpleCookie() if by_token else deepcopy(client.cookies),
    )
    client.handler.enforce_csrf_checks = method == FORGED
    body = "" if method in READS else urlencode(fields)
    response = client.generic(method.split()[0], url, body, FORM, headers=headers)
    content_of(response)
    client.cookies = cookies
    return response


@contextmanager
def without_drawing():
    """Drawing pages would be most of the walk's time, and decides nobody's rights."""
    with (
        patch.object(Template, "render", lambda *_arguments, **_named: ""),
        patch.object(EvalsiteAdminSite, "each_context", lambda *_arguments: {}),
    ):
        yield


def walk(site):
    clients = {who: client_of(who) for who in sorted(rules.PEOPLE["anyone"])}
    # Enough to confirm a deletion, rename a run, set a limit, mark a case and try a price.
    fields = {"post": "yes", "name": "바꾼 이름", "value": "1", "mark": "right"}
    fields |= {"version": site.run.versions.first().pk, f"{step_of(site)}-input_price": "1"}
    before = table_contents()
    for route in filter(rule_for, routes()):
        url, rule = address(route, site), rule_for(route)
        assert resolve(urlsplit(url).path).route == route.pattern
        for who, client in clients.items():
            if route.name == "admin:catalog_apitoken_revoke" and client.token:
                url = reverse(route.name, args=[client.user.api_tokens.get().pk])
            for method in methods_of(who):
                is_drawn = is_allowed(who, method, rule) and (
                    who != "superuser" or len(rule.read) == 1
                )
                with undone(before) as changed, nullcontext() if is_drawn else without_drawing():
                    response = send(client, route, method, url, fields)
                location = response.get("Location", "")
                yield Attempt(route, who, method, response.status_code, location, changed)


def is_allowed(who, method, rule):
    return who in {"GET": rule.read, "POST": rule.write}.get(method, ())


@pytest.fixture(scope="module")
def attempts(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), serving(scene.answering_in_korean()) as server:
        try:
            return [(each, rule_for(each.route)) for each in walk(scene.build(server))]
        finally:
            call_command("flush", interactive=False, verbosity=0)


def assert_none(faults):
    if lines := "\n".join(map(str, faults)):
        pytest.fail(lines, pytrace=False)


def test_every_route_has_a_rule_and_every_rule_a_route():
    assert_none(route for route in routes() if not rule_for(route))
    assert_none(rules.RULES.keys() - {route.name for route in routes()})


def test_no_request_gives_a_server_error(attempts):
    assert_none(each for each, _rule in attempts if each.status >= 500)


def test_those_with_the_right_get_in(attempts):
    assert_none(
        each
        for each, rule in attempts
        if is_allowed(each.who, each.method, rule) and (each.is_refused or each.status == 404)
    )


def test_only_readers_read_by_any_method(attempts):
    assert_none(
        each
        for each, rule in attempts
        if each.who not in (rule.read if each.method in READS else rule.read | rule.write)
        and not each.is_refused
    )


def test_only_writers_may_post(attempts):
    assert_none(
        each
        for each, rule in attempts
        if each.method in WRITES and each.who not in rule.write and not each.is_refused
        # A page that only shows things may answer any method as it does GET.
        if (each.method == "POST" and rule.write) or is_api(each.route)
    )


def test_only_a_writers_write_changes_the_database(attempts):
    changing = [(each, rule) for each, rule in attempts if each.changed_tables - CACHES]
    assert_none(
        each for each, rule in changing if each.method not in WRITES or each.who not in rule.write
    )
    assert {"admin:runs_run_delete", "admin:catalog_metric_limit"} < {
        each.route.name for each, _rule in changing
    }


def test_a_post_with_no_csrf_token_is_refused(attempts):
    assert_none(each for each, _rule in attempts if each.method == FORGED and not each.is_refused)
