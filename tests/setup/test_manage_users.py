import pytest
from django.contrib.auth.models import User

from evalsite import roles
from tests import factories
from tests.setup.forms import page_of

USERS = "/admin/auth/user/"
NEW = "another long passphrase"
PASSWORDS = {"password1": NEW, "password2": NEW}


def test_roles_decide_who_is_staff(superuser):
    superuser.post(f"{USERS}add/", {"username": "new", "roles": [roles.OPERATOR], **PASSWORDS})
    user = User.objects.get(username="new")
    assert (user.is_staff, user.check_password(NEW)) == (True, True)
    assert user.has_perm("catalog.add_version")

    superuser.post(page_of(user), {"username": "new", "roles": [roles.REVIEWER], "is_active": "on"})
    user = User.objects.get(username="new")
    assert (user.is_staff, user.groups.get().name) == (False, roles.REVIEWER)


def test_a_reset_password_works_at_once_even_after_a_lockout(superuser, client, settings):
    settings.AXES_FAILURE_LIMIT = 1
    user = factories.user(roles.REVIEWER)
    assert client.post("/login/", {"username": user.username, "password": NEW}).status_code == 429
    assert superuser.get(f"{USERS}{user.pk}/password/").status_code == 200
    superuser.post(f"{USERS}{user.pk}/password/", PASSWORDS)
    assert client.post("/login/", {"username": user.username, "password": NEW}).status_code == 302


def test_a_superuser_cannot_shut_themselves_out(superuser):
    superuser.post(page_of(superuser.user), {"username": "renamed"})
    assert superuser.post(page_of(superuser.user, "delete"), {"post": "yes"}).status_code == 403
    assert User.objects.get(is_superuser=True, is_active=True, is_staff=True).username == "renamed"


@pytest.mark.parametrize("role", ["reviewer", "operator", "pricing_administrator"])
def test_nobody_else_can_touch_users(request, role):
    client = request.getfixturevalue(role)
    own = client.user.pk
    for page in ("", "add/", f"{own}/change/", f"{own}/password/", f"{own}/delete/"):
        assert client.post(USERS + page, PASSWORDS).status_code == 403


@pytest.mark.parametrize("page", ["auth/group", "django_q/schedule", "django_q/ormq"])
def test_groups_and_the_task_queue_have_no_pages(superuser, page):
    assert superuser.get(f"/admin/{page}/").status_code == 404


def test_a_reviewer_changes_their_own_password_and_stays_logged_in(reviewer):
    form = {"old_password": "wrong", "new_password1": NEW, "new_password2": NEW}
    assert "old_password" in reviewer.post("/password/", form).context["form"].errors
    reviewer.post("/password/", form | {"old_password": factories.PASSWORD})
    assert User.objects.get(pk=reviewer.user.pk).check_password(NEW)
    assert reviewer.get("/password/").status_code == 200
