import pytest
from django.urls import reverse

from tests import factories
from tests.reports import scenes

pytestmark = pytest.mark.django_db(transaction=True)
PAGES = ["", "area/general/", "cases/", "usage/", "run/", "criteria/", "revisions/"]


def test_every_page_needs_a_login_and_a_role(client, reviewer):
    run = scenes.finished_run(scenes.paired(1, 2, 3, 4))
    urls = ["/reports/", *(f"/reports/{run.pk}/{page}" for page in PAGES)]
    assert {reviewer.get(url).status_code for url in urls} == {200}
    assert {client.get(url).url.partition("?")[0] for url in urls} == {reverse("login")}
    client.force_login(factories.user())
    assert {client.get(url).status_code for url in [*urls, "/"]} == {403}
    assert client.post(f"/reports/{run.pk}/retry/").status_code == 403
