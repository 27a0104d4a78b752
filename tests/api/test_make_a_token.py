import re

from django.contrib.auth.models import User
from django.test import Client

from catalog.models import ApiToken
from evalsite import roles
from tests import factories
from tests.api.calling import caller, error_of

PAGE = "/admin/catalog/apitoken/"


def make(client, owner, name="pipeline"):
    page = client.post(PAGE, {"name": name, "owner": owner.pk}).content.decode()
    return next(iter(re.findall(r"evs_[\w-]{43}", page)), None)


def runs_with(token, client=None):
    return (client or Client()).get("/api/runs", headers={"Authorization": f"Bearer {token}"})


def test_a_token_is_shown_once_and_stored_hashed(operator):
    token = make(operator, operator.user)
    assert runs_with(token).status_code == 200
    assert ApiToken.objects.get().last_used_at
    assert token[8:] not in operator.get(PAGE).content.decode()
    assert token[8:] not in str(list(ApiToken.objects.values()))
    assert make(operator, operator.user) is None, "a reload makes no second token"


def test_a_revoked_token_is_dead_even_beside_a_login(operator):
    token = make(operator, operator.user)
    operator.post(f"{PAGE}{ApiToken.objects.get().pk}/revoke/")
    assert error_of(runs_with(token), 401)["code"] == "unauthenticated"
    error_of(runs_with(token, operator), 401)


def test_a_token_follows_its_owners_rights(db):
    client = caller(factories.user(roles.OPERATOR))
    assert client.get("/api/criteria").status_code == 200
    roles.give_roles(client.user, roles.REVIEWER)
    error_of(client.get("/api/criteria"), 403)
    User.objects.update(is_active=False)
    error_of(client.get("/api/runs"), 401)


def test_staff_neither_make_nor_see_nor_revoke_the_tokens_of_others(operator, reviewer):
    superuser = factories.user(is_superuser=True)
    token = ApiToken.objects.issue(superuser, "not yours")
    assert make(operator, superuser) is None
    assert "not yours" not in operator.get(PAGE).content.decode()
    assert operator.post(f"{PAGE}{ApiToken.objects.get().pk}/revoke/").status_code == 404
    assert runs_with(token).status_code == 200
    assert reviewer.post(PAGE, {"name": "x", "owner": reviewer.user.pk}).status_code == 403


def test_a_superuser_gives_a_reviewer_a_token_which_goes_with_the_user(client, reviewer):
    client.force_login(factories.user(is_superuser=True))
    token = make(client, reviewer.user)
    assert runs_with(token).status_code == 200
    client.post(f"/admin/auth/user/{reviewer.user.pk}/delete/", {"post": "yes"})
    error_of(runs_with(token), 401)


def test_a_cookie_reads_but_writes_only_with_the_csrf_token(db):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(factories.user(roles.OPERATOR))
    assert browser.get("/api/runs").status_code == 200
    error_of(browser.post("/api/runs/1/stop"), 403)
    csrf = str(browser.get("/api/docs").context["csrf_token"])
    error_of(browser.post("/api/runs/1/stop", headers={"X-CSRFToken": csrf}), 404)
