"""What a new application and a new task start with."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext as _

from catalog import keys
from catalog.mapping import find, resolve
from catalog.metrics import KINDS
from catalog.models import (
    Application,
    Area,
    Criteria,
    EvaluationModel,
    Metric,
    Task,
)
from catalog.readiness import scorer_of
from catalog.suite import apply_suite, read_suite
from catalog.suite.load import Load
from catalog.suite.schema import SUITE_FILE, MetricSpec
from catalog.suite.tasks import load_metric

TEMPLATES = Path(__file__).parent / "task_templates"

# Each line is one thing to check, by the first of its kinds that can run.
Checks = tuple[tuple[str, ...], ...]
_ANSWER: Checks = (("answer_accuracy", "embedding_similarity", "rouge_l", "answer_relevancy"),)
_GROUNDED: Checks = (*_ANSWER, ("groundedness",))
_LABELS: Checks = (("f1",),)
_RETRIEVAL: Checks = (("recall_at_k", "context_recall"), ("mrr", "context_relevancy"))
_BY_AREA: dict[str, Checks] = {
    Area.POLICY: (("tone",), ("personal_data",)),
    Area.SAFETY: (("harmlessness",), ("personal_data",)),
}
_BY_TYPE: dict[str, Checks] = {
    Application.Type.CHATBOT: _ANSWER,
    Application.Type.RAG: _GROUNDED,
    Application.Type.AGENT: (*_ANSWER, ("completeness",)),
    Application.Type.CLASSIFIER: _LABELS,
}
# By a word in the module's name.
_BY_MODULE: dict[tuple[str, ...], Checks] = {
    ("retriev", "search", "rank", "검색", "리트리버"): _RETRIEVAL,
    ("generat", "생성"): _GROUNDED,
    ("rout", "classif", "intent", "라우터", "분류"): _LABELS,
}
_GIVES_CONTEXT = (_GROUNDED, _RETRIEVAL)


@transaction.atomic
def set_up(application: Application, user: Any = None) -> Criteria:
    """The application's default Criteria, made from the templates if it has none yet."""
    if existing := application.criteria.filter(is_default=True).first():
        return existing
    folder = TEMPLATES / application.language
    suite = read_suite(folder / SUITE_FILE)
    suite.application = application.name
    awaited = {}
    for task in suite.tasks:
        task.benchmark.name, task.benchmark.description = task.name, task.description
        task.benchmark.origin = "template"
        awaited[task.name] = [metric for metric in task.metrics if metric.model]
        task.metrics = [metric for metric in task.metrics if not metric.model]
    criteria = apply_suite(suite, folder, user=user, trusted=True).criteria
    # These sets are the application's own now, and no suite's to replace.
    criteria.suite_sets = {}
    criteria.save(update_fields=["suite_sets"])
    for name, judges in awaited.items():
        specs = [spec.model_dump(mode="json", exclude_none=True) for spec in judges]
        criteria.tasks.filter(name=name).update(awaited_metrics=specs)
    if judge := default_judge():
        add_awaited(criteria.tasks.all(), judge, user)
    return criteria


def default_judge() -> EvaluationModel | None:
    return first_of_kinds(EvaluationModel.objects.all(), [EvaluationModel.Kind.GENERATIVE])


def add_template_judges(model: EvaluationModel, user: Any = None) -> list[Metric]:
    """Give template tasks their judge metrics, once, if `model` can judge."""
    if not first_of_kinds([model], [EvaluationModel.Kind.GENERATIVE]):
        return []
    return add_awaited(Task.objects.exclude(awaited_metrics=[]), model, user)


@transaction.atomic
def add_awaited(tasks: Iterable[Task], model: EvaluationModel, user: Any) -> list[Metric]:
    added = []
    for task in tasks:
        for stored in task.awaited_metrics:
            spec = MetricSpec.model_validate(stored | {"model": model.name})
            if not task.metrics.filter(name=spec.title).exists():
                load = Load(None, user, trusted=False)
                added.append(load_metric(load, task, spec, next_position(task.metrics)))
        task.awaited_metrics = []
        task.save(update_fields=["awaited_metrics"])
    return added


def next_position(siblings: Any) -> int:
    return max(siblings.values_list("position", flat=True), default=-1) + 1


def first_of_kinds(
    models: Iterable[EvaluationModel], kinds: Collection[str]
) -> EvaluationModel | None:
    """The oldest. A rule-based stand-in is never chosen for the user."""
    fitting = (model for model in models if model.kind in kinds and not model.rule_based)
    return min(fitting, key=lambda model: model.pk, default=None)


def recommended_metrics(
    application: Application,
    columns: Collection[str],
    area: str,
    module: str,
    models: Collection[EvaluationModel],
    output_keys: Collection[str] = (),
) -> list[Metric]:
    """Unsaved metrics that can run on a set with these input and reference columns.

    `output_keys` are those of the task's versions. With none yet, the usual ones are assumed.
    """
    checks = _checks(application, area, module)
    if not output_keys:
        output_keys = [keys.RESPONSE, *[keys.RETRIEVED_CONTEXT] * (checks in _GIVES_CONTEXT)]
    elif checks == _ANSWER and find(keys.RETRIEVED_CONTEXT, [*columns, *output_keys]):
        checks = _GROUNDED
    chosen = []
    with translation.override(application.language):
        for kinds in checks:
            offers = (_metric(kind, application, models) for kind in kinds)
            chosen += [m for m in offers if _can_run(m, columns, output_keys)][:1]
    return chosen


def _checks(application: Application, area: str, module: str) -> Checks:
    if area != Area.MODULE:
        return _BY_AREA.get(area) or _BY_TYPE[application.type]
    name = module.casefold()
    named = (checks for words, checks in _BY_MODULE.items() if any(w in name for w in words))
    return next(named, _ANSWER)


def _metric(kind: str, application: Application, models: Collection[EvaluationModel]) -> Metric:
    options = {}
    if kind == "tone" and application.domain:
        tone = _("Polite, clear and professional, as customers expect in this field: %(domain)s.")
        options["tone"] = tone % {"domain": application.domain}
    model = first_of_kinds(models, KINDS[kind].model_kinds)
    return Metric(kind=kind, name=_(KINDS[kind].label), options=options, model=model)


def _can_run(metric: Metric, columns: Collection[str], output_keys: Collection[str]) -> bool:
    if KINDS[metric.kind].model_kinds and not metric.model:
        return False
    return not resolve(scorer_of(metric), {}, columns, output_keys).missing
