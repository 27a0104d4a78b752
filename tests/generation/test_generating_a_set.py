from collections import Counter

import pytest
from django.urls import reverse

from catalog import background, jobs
from catalog.generation import rounds
from catalog.imports import set_table
from catalog.models import BenchmarkSet, Generation, Job, PaidCall, Upload, Worker
from tests import factories
from tests.generation.files import fact, passages, pdf, uploaded
from tests.loopback import answering, chat_completion
from tests.processes import work

GENERATE = "admin:catalog_benchmarkset_generate"


@pytest.fixture
def generate(operator, stand_in):
    def post(*documents, **fields):
        defaults = {"name": "FAQ", "language": "en", "wanted": 6, "style": "mixed"}
        chosen = {"application": factories.criteria().application_id, "model": stand_in.model.pk}
        return operator.post(
            reverse(GENERATE), defaults | chosen | fields | {"documents": documents}
        )

    return post


def rows():
    header, cells = set_table(BenchmarkSet.objects.get())
    return [dict(zip(header, row, strict=True)) for row in cells]


def perform_next():
    worker = Worker.objects.create(host="tests", pid=1, run_processes=1)
    job = Job.objects.filter(state=Job.State.QUEUED).earliest("pk")
    Job.objects.filter(pk=job.pk).update(state=Job.State.SENT, worker=worker)
    background.perform(job.pk, worker.pk)
    return job


def test_questions_are_spread_over_the_documents_and_keep_their_source(generate, stand_in):
    generate(passages("loans", 40), passages("cards", 3), passages("fees", 3), language="ko")
    work()
    made = rows()
    assert Counter(row["document"] for row in made) == {
        f"{topic}.csv": 2 for topic in ("loans", "cards", "fees")
    }
    assert made[0]["reference_context"] == made[0]["expected_response"] == fact("loans", 0)
    assert made[0]["query"].endswith("알려 주세요.")
    assert {row["origin"] for row in made} == {"model-generated"}
    assert len({row["style"] for row in made}) == 4
    assert BenchmarkSet.objects.get().origin == "generated"
    assert PaidCall.objects.filter(purpose="generation").count() == len(stand_in.server.calls) == 6
    assert not Upload.objects.exists() and not list(Upload.folder().iterdir())


def test_one_passage_gives_several_questions(generate):
    generate(uploaded("a.txt", " ".join(fact("fees", n) for n in range(9))), wanted=7)
    work()
    assert len({row["query"] for row in rows()}) == len(rows()) == 7


def test_duplicates_are_dropped_and_the_shortfall_is_stated(generate, operator, stand_in):
    same = {"questions": [{"question": "When are you open?", "answer": "At nine."}]}
    stand_in.override = answering(chat_completion(same))
    url = generate(passages("hours", 3)).url
    work()
    text = operator.get(url).text
    assert len(rows()) == 1
    assert "Near-duplicates dropped: 3" in text and "fewer questions than you asked for" in text


def test_an_unreadable_document_is_named_and_the_rest_are_used(generate, operator):
    url = generate(uploaded("scan.pdf", pdf("")), passages("fees", 6)).url
    work()
    text = operator.get(url).text
    assert "scan.pdf" in text and "as in a scan" in text
    assert len(rows()) == 6


def test_with_no_readable_document_others_can_be_uploaded(generate, operator):
    url = generate(uploaded("scan.pdf", pdf(""))).url
    work()
    assert "None of the documents could be read." in operator.get(url).text
    operator.post(url, {"documents": [passages("fees", 6)]})
    work()
    assert len(rows()) == 6


def test_more_documents_make_up_a_shortfall_and_nothing_else(generate, operator):
    url = generate(passages("cards", 2)).url
    operator.post(url, {"documents": [passages("early", 9)]})
    work()
    kept = rows()
    assert len(kept) == 2 and "Add documents" in operator.get(url).text
    Generation.objects.update(barren_in_a_row=rounds.MAX_BARREN_IN_A_ROW)
    for topic in ("fees", "late"):
        operator.post(url, {"documents": [passages(topic, 9)]})
        work()
    assert rows()[:2] == kept
    assert Counter(row["document"] for row in rows()) == {"cards.csv": 2, "fees.csv": 4}
    assert Generation.objects.get().documents.count() == 2


def test_a_hwp_file_is_refused_before_anything_is_stored(generate):
    text = generate(uploaded("규정.hwp", "x")).text
    assert "규정.hwp: HWP files cannot be read; save it as PDF or docx." in text
    assert not BenchmarkSet.objects.exists()


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (answering({"error": "no"}, status=401), "rejected the key"),
        (answering(chat_completion({"questions": ["Why?"]})), "not a JSON list of questions"),
    ],
)
def test_it_gives_up_on_a_failing_model_and_can_go_on(generate, operator, stand_in, reply, cause):
    stand_in.override = reply
    url = generate(passages("fees", 100)).url
    work()
    text = operator.get(url).text
    assert "gave up, as the model kept failing" in text and cause in text
    assert len(stand_in.server.calls) <= 12
    stand_in.override = None
    operator.post(url, {"resume": ""})
    work()
    assert len(rows()) == 6


def test_stop_keeps_the_rows_and_resume_adds_the_rest(generate, operator):
    url = generate(passages("fees", 9)).url
    perform_next(), perform_next()
    operator.post(url, {"stop": ""})
    work()
    kept = rows()
    assert len(kept) == 2 and Generation.objects.get().state == "generation_stopped"
    operator.post(url, {"resume": ""})
    work()
    assert len(rows()) == 6 and rows()[:2] == kept


@pytest.mark.parametrize("place", ["queue_generation", "rounds.Passage.objects.bulk_update"])
def test_a_crash_before_or_after_storing_a_round_repeats_no_row(generate, monkeypatch, place):
    def die(*_arguments):
        raise SystemExit

    generate(passages("fees", 9))
    perform_next()
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(f"{jobs.__name__}.{place}", die)
        perform_next()
    background.take_back(Job.objects.all(), crashed=True)
    work()
    assert [row["id"] for row in rows()] == list("123456")
    assert len({row["query"] for row in rows()}) == 6


def test_other_jobs_get_their_turn_between_rounds(generate):
    generate(passages("fees", 9))
    perform_next()
    other = background.enqueue(jobs.change_columns, 0, [], lane=Job.Lane.ANALYSIS)
    assert perform_next().lane == Job.Lane.ANALYSIS
    assert perform_next() == other
    assert Generation.objects.get().state == "generating"


def test_only_an_operator_generates_or_stops(generate, operator, reviewer, pricing_administrator):
    url = generate(passages("fees", 2)).url
    for client in (reviewer, pricing_administrator):
        assert client.get(reverse(GENERATE)).status_code == 403
        for action in ("stop", "resume", "documents"):
            assert client.post(url, {action: ""}).status_code == 403
    assert reviewer.get(url).status_code == 403
    assert 'name="stop"' not in pricing_administrator.get(url).text
    assert 'name="stop"' in operator.get(url).text
    assert reverse(GENERATE) in operator.get(reverse("admin:catalog_benchmarkset_changelist")).text
