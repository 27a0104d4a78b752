"""Score a few rows on the spot with a metric's settings, saved or not. No result is stored."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from django.db.models import Exists, OuterRef
from django.utils.translation import gettext as _

from catalog import direct_calls, readiness
from catalog.calls import Fetched
from catalog.clients.errors import CallError
from catalog.direct_calls import Charge, Question
from catalog.keys import ID, Role
from catalog.mapping import resolve
from catalog.metrics import EmbeddingScorer, JudgeScorer, RuleScorer, Score, ScoreError
from catalog.models import BenchmarkSet, EvaluationModel, Metric, PaidCall, Row, Version


class PreviewError(Exception):
    """Nothing can be previewed, and the message says why."""


@dataclass
class PreviewedCase:
    key: str
    # What the metric read, by the name of its input.
    values: dict[str, Any]
    error: str = ""
    score: Score | None = None
    prompt: list[dict[str, str]] = field(default_factory=list)
    reply: str = ""


def preview(metric: Metric, version: Version, row_count: int) -> list[PreviewedCase]:
    task, application = metric.task, version.application
    if problem := (
        readiness.version_problem(version)
        or readiness.task_problem(task, version)
        or readiness.metric_problem_with(metric, version)
    ):
        raise PreviewError(problem)
    charge = Charge(PaidCall.Purpose.PREVIEW, application.name)
    scorer = readiness.scorer_of(metric, application.language)
    columns = task.benchmark_set.columns_with(Role.INPUT, Role.REFERENCE)
    sources = resolve(scorer, metric.mapping, columns, version.output_keys(task.benchmark_set_id))
    cases = [
        PreviewedCase(row.key, sources.values(row.values, fetched.values), fetched.error)
        for row, fetched in _outputs(task.benchmark_set, version, row_count, charge)
    ]
    answered = [case for case in cases if not case.error]
    if isinstance(scorer, RuleScorer):
        _score_each(answered, scorer.score)
    elif isinstance(scorer, EmbeddingScorer) and metric.model:
        _embed(answered, scorer, metric.model, charge)
    elif isinstance(scorer, JudgeScorer) and metric.model:
        _judge(answered, scorer, metric.model, charge)
    return cases


def _outputs(
    benchmark_set: BenchmarkSet, version: Version, count: int, charge: Charge
) -> list[tuple[Row, Fetched]]:
    present = benchmark_set.current_rows().order_by("position")
    if version.kind != Version.Kind.UPLOADED:
        rows, names = list(present[:count]), benchmark_set.columns_with(Role.INPUT)
        inputs = [{n: row.values.get(n, "") for n in names} | {ID: row.key} for row in rows]
        return list(zip(rows, direct_calls.fetch_outputs(version, inputs, charge), strict=True))
    file = version.output_file(benchmark_set.pk)
    assert file
    attached = file.outputs.filter(key=OuterRef("key"), inputs_hash=OuterRef("inputs_hash"))
    if not (rows := list(present.filter(Exists(attached))[:count])):
        raise PreviewError(_("None of the uploaded outputs belongs to a row as it is now."))
    return [(row, Fetched(file.outputs.get(key=row.key).values)) for row in rows]


@contextmanager
def _errors_of(*cases: PreviewedCase) -> Iterator[None]:
    try:
        yield
    except (ScoreError, CallError) as error:
        for case in cases:
            case.error = case.error or str(error)


def _score_each(cases: list[PreviewedCase], score: Callable[[Any], Score]) -> None:
    for case in cases:
        with _errors_of(case):
            case.score = score(case.values)


def _embed(
    cases: list[PreviewedCase], scorer: EmbeddingScorer, model: EvaluationModel, charge: Charge
) -> None:
    texts: list[str] = []
    for case in cases:
        with _errors_of(case):
            texts += scorer.texts(case.values)
    with _errors_of(*cases):
        vectors = direct_calls.embed(model, texts, charge)
        _score_each([c for c in cases if not c.error], partial(scorer.score, vectors=vectors))


def _judge(
    cases: list[PreviewedCase], scorer: JudgeScorer, model: EvaluationModel, charge: Charge
) -> None:
    questions: list[Question] = []
    for case in cases:
        with _errors_of(case):
            request = scorer.request(case.values)
            if isinstance(request, Score):
                case.score = request
            else:
                case.prompt = request.messages
                questions.append((request, partial(scorer.read, case.values)))
    asked = [case for case in cases if case.prompt]
    with _errors_of(*asked):
        for case, answer in zip(asked, direct_calls.ask(model, questions, charge), strict=True):
            case.reply, case.error = answer.text, answer.error
            if not answer.error:
                case.score = scorer.read(case.values, answer.text)
