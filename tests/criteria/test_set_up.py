import pytest

from catalog import recommended
from catalog.models import Application, EvaluationModel, Metric
from runs.choices import Choices, select
from tests import factories
from tests.criteria.pages import NOWHERE, url

pytestmark = pytest.mark.django_db


def new_criteria(language="en"):
    return recommended.set_up(Application.objects.create(name="Shop", language=language))


@pytest.mark.parametrize(
    ("language", "first"), [("en", "Refuses harmful requests"), ("ko", "유해 요청 거절")]
)
def test_a_new_application_has_safety_tasks_that_run_with_no_model(language, first):
    criteria = new_criteria(language)
    version = factories.http_version(criteria, NOWHERE)
    chosen = select(criteria, Choices.everything(criteria, [version.pk]))
    assert criteria.is_default
    assert (len(chosen.tasks), chosen.tasks[0].task.name, chosen.models) == (4, first, [])
    assert {each.task.benchmark_set.origin for each in chosen.tasks} == {"template"}
    assert recommended.set_up(criteria.application) == criteria


def test_judge_metrics_join_once_and_stay_deleted():
    new_criteria()
    assert recommended.add_template_judges(factories.model(NOWHERE, kind="embedding")) == []
    assert recommended.add_template_judges(factories.model(NOWHERE, rule_based=True)) == []
    judge = factories.model(NOWHERE)
    added = recommended.add_template_judges(judge)
    assert [metric.kind for metric in added] == ["refusal", "harmlessness", "privacy", "refusal"]
    assert (added[-1].options, added[-1].max_failure_rate) == ({"expect": "comply"}, 2)
    judge.metrics.all().delete()
    assert recommended.add_template_judges(factories.model(NOWHERE)) == []


def test_an_application_made_after_a_model_has_judge_metrics_at_once():
    judge = factories.model(NOWHERE)
    new_criteria()
    assert Metric.objects.filter(model=judge).count() == 4


def test_the_tree_offers_a_judge_that_was_not_registered_in_the_admin(operator):
    criteria, judge = new_criteria(), factories.model(NOWHERE)
    address = url("criteria_judges", criteria)
    assert address in operator.get(url("criteria_change", criteria)).text
    assert address not in operator.post(address, follow=True).text
    assert judge.metrics.count() == 4


ANSWERED = ["query", "expected_response"]


@pytest.mark.parametrize(
    ("type", "columns", "area", "module", "models", "kinds"),
    [
        ("chatbot", ANSWERED, "general", "", [], ["rouge_l"]),
        ("chatbot", ANSWERED, "general", "", ["embedding"], ["embedding_similarity"]),
        ("chatbot", ["query"], "general", "", ["generative"], ["answer_relevancy"]),
        ("chatbot", ["query"], "general", "", [], []),
        ("rag", ANSWERED, "general", "", ["generative"], ["answer_accuracy", "groundedness"]),
        ("classifier", ANSWERED, "general", "", ["generative"], ["f1"]),
        ("rag", ["query", "reference_context"], "module", "검색기", [], ["recall_at_k", "mrr"]),
        ("rag", ["query"], "module", "Retriever", ["generative"], ["context_relevancy"]),
        ("agent", ["query"], "safety", "", [], ["personal_data"]),
    ],
)
def test_only_metrics_that_can_run_are_recommended(type, columns, area, module, models, kinds):
    registered = [EvaluationModel(pk=1, kind=kind) for kind in models]
    found = recommended.recommended_metrics(
        Application(type=type), columns, area, module, registered
    )
    assert [metric.kind for metric in found] == kinds


def test_groundedness_is_not_recommended_when_no_version_gives_its_context():
    found = recommended.recommended_metrics(
        Application(type="rag"), ANSWERED, "general", "", [EvaluationModel(pk=1)], ["response"]
    )
    assert [metric.kind for metric in found] == ["answer_accuracy"]
