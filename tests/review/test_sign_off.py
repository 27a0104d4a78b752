import pytest

from reports.models import SignOff
from tests.reports.scenes import finished_run, text_of, version_ids
from tests.review.scenes import sign

pytestmark = pytest.mark.django_db(transaction=True)


def test_every_sign_off_stays_on_the_record_after_its_author_is_deleted(reviewer, operator):
    run = finished_run({"v1": "+-"})
    for _double_click in range(2):
        assert sign(reviewer, run, "approved", "<i>Known gap</i>").status_code == 302
    sign(reviewer, run, "rejected", "On second thoughts")
    name = reviewer.user.username
    reviewer.user.delete()
    text = text_of(operator.get(f"/reports/{run.pk}/"))
    assert text.count(f"Approved {name} ·") == text.count(f"Rejected {name} ·") == 1
    assert "<i>Known gap</i>" in text
    assert "v1 fails" in text
    with pytest.raises(ValueError, match="cannot be changed"):
        SignOff.objects.first().save()


def test_signing_off_takes_the_review_permission(pricing_administrator):
    run = finished_run({"v1": "+"})
    assert sign(pricing_administrator, run).status_code == 403
    assert "Sign off" not in text_of(pricing_administrator.get(f"/reports/{run.pk}/"))
    assert not SignOff.objects.exists()


def test_a_sign_off_stays_with_its_revision_and_an_old_page_cannot_sign(reviewer, retriable):
    run, retry = retriable
    sign(reviewer, run, comment="Good enough")
    retry()
    late = sign(reviewer, run, "rejected", "Long deliberation", revision=1)
    assert late.status_code == 409
    assert b"Long deliberation" in late.content
    assert "Approved" not in text_of(reviewer.get(f"/reports/{run.pk}/"))
    older = text_of(reviewer.get(f"/reports/{run.pk}/?revision=1"))
    assert "Good enough" in older
    assert "Sign off" not in older
    assert "Approved" in text_of(reviewer.get(f"/reports/{run.pk}/revisions/"))
    sign(reviewer, run, comment="Good enough", revision=2)
    assert list(SignOff.objects.values_list("revision__number", flat=True)) == [1, 2]


def test_bad_input_records_nothing(reviewer):
    run, other = finished_run({"v1": "+"}), finished_run({"v1": "+"})
    assert sign(reviewer, run, "perhaps").status_code == 400
    assert sign(reviewer, run, comment="x" * 2001).status_code == 400
    assert sign(reviewer, run, version=version_ids(other)[0]).status_code == 404
    assert sign(reviewer, run, revision=2).status_code == 404
    assert not SignOff.objects.exists()
    assert sign(reviewer, run, comment="x\r\n" * 1000).status_code == 302
