from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from evalsite import roles
from tests import factories

WRONG = "not the password at all"


@pytest.fixture(autouse=True)
def quick_hashes(db, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


def new_user(name):
    user = User.objects.create_user(name, password=factories.PASSWORD)
    roles.give_roles(user, roles.OPERATOR)
    return name


def log_in(name, password=factories.PASSWORD, address="/login/", **options):
    return Client().post(address, {"username": name, "password": password}, **options)


def test_the_fifth_wrong_password_locks_that_name_out_for_a_quarter_of_an_hour():
    name, colleague = new_user("locked"), new_user("colleague")
    assert [log_in(name, WRONG).status_code for _ in range(5)] == [200] * 4 + [429]
    refused = log_in(name)
    assert (refused.status_code, "sessionid" in refused.cookies) == (429, False)
    assert "Try again in 15 minutes" in refused.text
    assert "15분 뒤에" in log_in(name, headers={"Accept-Language": "ko"}).text
    assert log_in(colleague).status_code == 302
    assert WRONG not in str(list(AccessAttempt.objects.values()))

    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=15, seconds=1))
    assert log_in(name).status_code == 302


def test_the_log_names_a_failed_login_and_a_refused_form_but_no_password(caplog):
    log_in(new_user("mistyped"), WRONG)
    Client(enforce_csrf_checks=True).post("/login/", {"password": WRONG})
    assert 'username: "mistyped", ip_address: "127.0.0.1"' in caplog.text
    assert "CSRF cookie not set" in caplog.text
    assert WRONG not in caplog.text


def test_a_made_up_forwarding_header_gives_no_further_tries():
    name = new_user("guessed")
    for number in range(5):
        log_in(name, WRONG, headers={"X-Forwarded-For": f"192.0.2.{number}"})
    assert log_in(name, headers={"X-Forwarded-For": "192.0.2.9"}).status_code == 429


def test_the_admin_has_no_login_of_its_own_to_guess_at():
    response = log_in(new_user("staff"), address="/admin/login/")
    assert response.url.startswith("/login/")
    assert "sessionid" not in response.cookies


def test_a_login_leads_to_no_other_site():
    assert log_in(new_user("led"), address="/login/?next=//elsewhere.invalid/").url == "/"


def test_a_new_site_has_no_account():
    assert not User.objects.exists()
