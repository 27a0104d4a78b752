"""Well-formed requests for more than a role has. Prices are in tests/usage."""

import pytest
from django.contrib.auth.models import Group, Permission

from catalog.models import ApiToken
from evalsite import roles
from tests import factories
from tests.access.walk import client_of, table_contents

pytestmark = pytest.mark.django_db
STAFF = ["operator", "pricing administrator"]
PASSWORDS = dict.fromkeys(("password1", "password2"), "a passphrase of their own")


@pytest.mark.parametrize("who", STAFF)
def test_staff_cannot_promote_anyone_or_act_as_a_superuser(who):
    client, boss = client_of(who), factories.user(is_superuser=True)
    ApiToken.objects.issue(boss, "The superuser's")
    promotion = {"username": "promoted", "is_superuser": "on", "is_active": "on"}
    promotion |= {"roles": [roles.OPERATOR, roles.PRICING_ADMINISTRATOR], **PASSWORDS}
    before = table_contents()
    for page in ("add", f"{client.user.pk}/change", f"{boss.pk}/password"):
        assert client.post(f"/admin/auth/user/{page}/", promotion).status_code == 403
    tokens = "/admin/catalog/apitoken/"
    assert "owner" in client.post(tokens, {"name": "Mine", "owner": boss.pk}).context["form"].errors
    assert client.post(f"{tokens}{boss.api_tokens.get().pk}/revoke/").status_code == 404
    assert table_contents() == before


def test_no_role_has_a_permission_over_users_or_the_task_queue():
    held = Permission.objects.filter(group__in=Group.objects.all())
    assert {each.content_type.app_label for each in held} == {"catalog", "reports", "runs"}


def test_staff_with_no_role_see_nothing_of_the_catalog(client):
    criteria = factories.criteria(name="Confidential")
    user = factories.user()
    user.is_staff = True
    user.save()
    client.force_login(user)
    assert criteria.application.name not in client.get("/admin/").text
    for page in ("catalog/criteria", "catalog/application", "runs/run", "usage/ledger"):
        assert client.get(f"/admin/{page}/").status_code == 403
