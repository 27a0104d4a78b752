"""One round of a generation: a wave of calls, and the rows that come of it."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain
from time import monotonic, sleep

from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from catalog import direct_calls, keys
from catalog.background import JobError
from catalog.calls import Answer
from catalog.generation import prompt
from catalog.generation.duplicates import Questions
from catalog.generation.steps import step
from catalog.imports import ImportRefused, append_rows
from catalog.imports.lease import SetBusy
from catalog.models import Document, EvaluationModel, Generation, Job, PaidCall, Passage
from catalog.secrets import SecretError

METADATA_COLUMNS = ("document", "style", "origin")
MARK = "model-generated"
MAX_CALLS_PER_ROUND = 32
MAX_QUESTIONS_PER_CALL = 5
MAX_FAILURES_PER_PASSAGE = 2
MAX_FAILED_IN_A_ROW = 5
MAX_BARREN_IN_A_ROW = 50
# A round takes this many seconds' worth of a model's rate limit.
ROUND_SECONDS = 5
BUSY_SET_SECONDS = 10
_COUNTS = ("made", "duplicates", "failed_in_a_row", "barren_in_a_row", "last_error")


@dataclass
class Visit:
    passage: Passage
    style: str
    count: int


def _open_passages(generation: Generation) -> QuerySet[Passage]:
    return generation.passages.filter(is_spent=False, failures__lt=MAX_FAILURES_PER_PASSAGE)


def has_work(generation: Generation) -> bool:
    return generation.made < generation.wanted and _open_passages(generation).exists()


def give_up_if_hopeless(generation: Generation) -> None:
    if not generation.has_passages:
        raise JobError(_("None of the documents could be read."))
    is_empty_handed = not generation.made and not has_work(generation)
    if generation.failed_in_a_row >= MAX_FAILED_IN_A_ROW or (
        is_empty_handed and generation.last_error
    ):
        message = _("Generation gave up, as the model kept failing. %(error)s")
        raise JobError(message % {"error": generation.last_error})
    if generation.barren_in_a_row >= MAX_BARREN_IN_A_ROW or is_empty_handed:
        raise JobError(_("Generation gave up, as the model found nothing new to ask."))


def write_round(job: Job, generation: Generation) -> None:
    if not (model := generation.model):
        raise JobError(_("The model that wrote the questions has been deleted."))
    started, visits = monotonic(), _plan(generation, model)
    answers = _ask(generation, model, visits)
    rows = _new_rows(generation, visits, answers)
    _store(job, generation, visits, rows)
    if model.rate_limit and has_work(generation):
        sleep(max(0, started + len(visits) * 60 / model.rate_limit - monotonic()))


def _plan(generation: Generation, model: EvaluationModel) -> list[Visit]:
    """The documents take turns, and no passage is asked about again before all have been."""
    passages, remaining = _open_passages(generation), generation.wanted - generation.made
    count = max(1, min(remaining // passages.count(), MAX_QUESTIONS_PER_CALL))
    calls = min(model.concurrency, MAX_CALLS_PER_ROUND, remaining // count)
    if model.rate_limit:
        calls = min(calls, max(1, model.rate_limit * ROUND_SECONDS // 60))
    chosen = passages.select_related("document").order_by("visits", "turn", "document_id")[:calls]
    styles = list(prompt.STYLES) if generation.style == "mixed" else [generation.style]
    return [
        Visit(each, styles[(each.document_id + each.turn + each.visits) % len(styles)], count)
        for each in chosen
    ]


def _ask(generation: Generation, model: EvaluationModel, visits: list[Visit]) -> list[Answer]:
    requests = (
        prompt.request(v.passage.text, v.passage.questions, v.count, generation.language, v.style)
        for v in visits
    )
    application_name = str(generation.benchmark_set.application)
    charge = direct_calls.Charge(PaidCall.Purpose.GENERATION, application_name)
    try:
        return direct_calls.ask(model, [(each, prompt.read_pairs) for each in requests], charge)
    except SecretError as error:
        raise JobError(str(error)) from error


def _new_rows(
    generation: Generation, visits: list[Visit], answers: list[Answer]
) -> list[tuple[Passage, dict[str, str]]]:
    """Also brings the counts on the generation and its passages up to date, unsaved."""
    written = generation.passages.filter(visits__gt=0).values_list("questions", flat=True)
    known, rows = Questions(chain.from_iterable(written)), []
    for visit, answer in zip(visits, answers, strict=True):
        passage = visit.passage
        passage.visits += 1
        if answer.error:
            passage.failures += 1
            generation.last_error = answer.error
            continue
        pairs = prompt.read_pairs(answer.text)[: visit.count]
        new = [pair for pair in pairs if known.admit(pair[0])]
        passage.questions += [question for question, _answer in new]
        passage.failures, passage.is_spent = 0, not new
        generation.duplicates += len(pairs) - len(new)
        rows += [(passage, _row(visit, *pair)) for pair in new]
    all_failed = all(answer.error for answer in answers)
    generation.failed_in_a_row = generation.failed_in_a_row + len(visits) if all_failed else 0
    generation.barren_in_a_row = 0 if rows else generation.barren_in_a_row + len(visits)
    generation.made += len(rows)
    return rows


def _row(visit: Visit, question: str, answer: str) -> dict[str, str]:
    metadata = (visit.passage.document.name, visit.style, MARK)
    return {
        keys.QUERY: question,
        keys.EXPECTED_RESPONSE: answer,
        keys.REFERENCE_CONTEXT: visit.passage.text,
    } | dict(zip(METADATA_COLUMNS, metadata, strict=True))


def _store(
    job: Job,
    generation: Generation,
    visits: list[Visit],
    rows: list[tuple[Passage, dict[str, str]]],
) -> None:
    """Rows and counts go in together, so that a crash repeats calls but never a row."""
    deadline = monotonic() + BUSY_SET_SECONDS
    while True:
        try:
            with step(job, generation):
                if rows:
                    append_rows(generation.benchmark_set, (row for _passage, row in rows))
                changed = ["visits", "failures", "is_spent", "questions"]
                Passage.objects.bulk_update([visit.passage for visit in visits], changed)
                for pk, count in Counter(passage.document_id for passage, _row in rows).items():
                    documents = Document.objects.filter(pk=pk)
                    documents.update(question_count=F("question_count") + count)
                generation.save(update_fields=_COUNTS)
            return
        except ImportRefused as refusal:
            if not isinstance(refusal, SetBusy) or monotonic() > deadline:
                raise JobError(str(refusal)) from refusal
            sleep(0.2)
