import pytest

from catalog.metrics import KINDS
from catalog.models import Change, Metric
from tests import factories
from tests.criteria.pages import NOWHERE, submit, url

REQUIRED = {"regex": {"pattern": "a"}, "custom": {"criterion": "Kind"}}


def test_every_kind_has_a_card_and_its_untouched_form_stores_the_defaults(operator, task):
    task.metrics.all().delete()
    cards = operator.get(url("metric_add", task=task)).text
    for kind in KINDS:
        assert f'kind={kind}"' in cards
        required = REQUIRED.get(kind, {})
        typed = {f"option-{name}": value for name, value in required.items()}
        assert submit(operator, url("metric_add", task=task, kind=kind), typed).status_code == 302
        made = task.metrics.get(kind=kind)
        assert (made.options, made.mapping, made.max_failure_rate) == (required, {}, 10), kind


def test_rubric_levels_and_extra_columns_are_saved_from_their_rows(operator, task):
    rows = {
        "option-criterion": "Warns of risk",
        "option-rubric-label": ["고지", "", "누락"],
        "option-rubric-score": ["1", "", "0.25"],
        "option-rubric-description": ["", "", "Says nothing"],
        "option-columns-name": ["위험도"],
        "option-columns-type": ["choice"],
        "option-columns-choices": ["낮음, 높음"],
        "option-columns-description": [""],
    }
    submit(operator, url("metric_add", task=task, kind="custom"), rows)
    made = task.metrics.get(kind="custom")
    assert [(each["label"], each["score"]) for each in made.options["rubric"]] == [
        ("고지", 1),
        ("누락", 0.25),
    ]
    assert made.options["columns"][0]["choices"] == "낮음, 높음"
    submit(operator, url("metric_change", made))
    assert task.metrics.get(kind="custom").options == made.options


@pytest.mark.parametrize(
    ("kind", "typed", "message"),
    [
        ("regex", {"option-pattern": "(unclosed"}, "“Pattern”"),
        ("tone", {"option-rubric-score": ["7", "0", "0"]}, "“Rubric.1.score” must be at most 1"),
        ("tone", {"option-prompt": " "}, "cannot be blank"),
        ("precision_at_k", {"option-k": "0"}, "must be at least 1"),
        ("json_schema", {"option-schema": "{"}, "“JSON schema”"),
        ("bleu", {"pass_score": "50"}, "less than or equal to 1"),
        ("bleu", {"name": "exact_match"}, "already in use"),
        ("bleu", {"mapping-response": "topic"}, "valid choice"),
    ],
)
def test_a_bad_setting_is_explained_and_nothing_is_saved(operator, task, kind, typed, message):
    assert message in submit(operator, url("metric_add", task=task, kind=kind), typed).text
    assert task.metrics.count() == 1


def test_only_models_of_a_fitting_kind_can_be_chosen(operator, task):
    embedder, judge = factories.model(NOWHERE, kind="embedding"), factories.model(NOWHERE)
    address = url("metric_add", task=task, kind="answer_accuracy")
    assert "valid choice" in submit(operator, address, {"model": embedder.pk}).text
    submit(operator, address)
    assert task.metrics.get(kind="answer_accuracy").model == judge


def test_an_input_is_mapped_to_a_versions_output_and_the_change_is_logged(operator, metric):
    factories.http_version(metric.task.criteria, NOWHERE, outputs={"intent": "intent"})
    submit(operator, url("metric_change", metric), {"mapping-response": "intent"})
    assert Metric.objects.get().mapping == {"response": "intent"}
    assert Change.objects.get(field="mapping").username == operator.user.username


def test_the_mapping_follows_the_inputs_of_an_unfinished_custom_metric(operator, task):
    address = url("metric_add", task=task, kind="custom")
    page = submit(operator, address, {"option-inputs": ["expected_response"]}, "_refresh")
    assert "mapping-expected_response" in page.text
    assert "mapping-query" not in page.text


def test_deleting_a_metric_returns_to_the_tree_and_is_logged(operator, metric):
    assert operator.get(url("metric_delete", metric)).status_code == 200
    response = operator.post(url("metric_delete", metric), {"post": "yes"})
    assert response.url == url("criteria_change", metric.task.criteria)
    logged = Change.objects.get(field="max_failure_rate")
    assert (Metric.objects.count(), logged.before, logged.after) == (0, "10", "")
