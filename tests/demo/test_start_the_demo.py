from django.contrib.auth.models import User
from django.urls import reverse

from catalog.models import Version
from evalsite.demo.site import QUICK_QUESTIONS, USERNAME
from runs.models import QuickEvaluation
from tests.processes import wait_until
from tests.quick.pages import downloaded, stage, table, url


def test_it_opens_on_its_report_and_has_questions_ready_to_send(site, client):
    demo = site.start("demo", "--port", 0)
    printed = r"Report: +http://[\d.:]+(\S+)\n.*\nPassword: (\S+)\n"
    report, password = site.wait_for_output(demo, printed).groups()
    user = User.objects.get(username=USERNAME)
    assert user.check_password(password)
    client.force_login(user)
    assert client.get("/").url == report
    for form in (url("add"), reverse("admin:catalog_benchmarkset_generate")):
        assert 'name="name"' in client.get(form).text

    pk = QuickEvaluation.objects.get().pk
    wait_until(lambda: stage(pk) == "generated")
    client.post(url("change", pk), {"version": Version.objects.get(name="v3").pk})
    wait_until(lambda: stage(pk) == "completed")
    lines = table(downloaded(client, "result", pk))
    assert len(lines) == 2 * QUICK_QUESTIONS and {line["error"] for line in lines} == {""}
    assert "rules that stand in for a model" in client.get(url("change", pk)).text
