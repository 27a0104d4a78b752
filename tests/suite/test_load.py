from decimal import Decimal

import pytest

from catalog.imports import set_table
from catalog.models import (
    Application,
    BenchmarkSet,
    Change,
    Criteria,
    EvaluationModel,
    Metric,
    SubGroup,
    Version,
)
from catalog.readiness import version_problem
from catalog.suite import SuiteError
from tests import factories
from tests.suite.files import PRICE, TOKENS, in_model, in_version

OTHER_ROWS = {"questions.csv": "id,query,expected_response\n8,New?,Yes\n"}
NO_UPLOAD = ('[versions.last_month]\nfile = "answers.csv"', "")
NIGHTLY = ("Pre-release", "Nightly")


def second_task(file):
    return "[[tasks]]", f'[[tasks]]\nname = "More"\nbenchmark = "{file}"\n\n[[tasks]]'


def rows_of(loaded):
    return list(set_table(loaded.criteria.tasks.get().benchmark_set)[1])


def test_limits_and_prices_are_exact_and_a_byte_order_mark_is_fine(load):
    loaded = load(("application =", "\ufeffapplication ="))
    limits = Metric.objects.values_list("name", "pass_score", "max_failure_rate")
    assert list(limits)[1:] == [
        ("rouge_l", Decimal("0.4"), 15),
        ("answer_accuracy", Decimal("0.5"), 10),
    ]
    assert EvaluationModel.objects.get().input_price == Decimal("0.15")
    assert loaded.versions[0].connection.body == {"query": "{{query}}", "temperature": 0.1}
    assert (loaded.criteria.is_default, loaded.criteria.application.language) == (True, "en")


def test_hangul_in_the_names_makes_a_new_application_korean(load):
    assert load(("Bank chatbot", "은행 챗봇")).criteria.application.language == "ko"


def test_omitted_limits_return_to_their_defaults_while_prices_and_secrets_stay(load, monkeypatch):
    monkeypatch.setenv("JUDGE_KEY", "sk-made-up")
    load(in_model('api_key_env = "JUDGE_KEY"'))
    omitted = (PRICE, TOKENS, "concurrency = 32", "max_error_rate = 7.5", ", max_failure_rate = 15")
    changes = load(*((text, "") for text in omitted)).changes
    assert [(c.before, c.after) for c in changes] == [("7.5", "10"), ("32", "8"), ("15", "10")]
    model = EvaluationModel.objects.get()
    assert model.secrets_for(model.url) == {"api_key": "sk-made-up"}
    assert Change.objects.filter(field="max_failure_rate", before="15", after="10").exists()


def test_what_the_file_no_longer_has_is_removed_but_other_versions_stay(load):
    load()
    loaded = load(NO_UPLOAD, ('"Support"', '"Help"'), ("Deposits", "Loans"))
    assert [version.name for version in loaded.versions] == ["v1"]
    removed = [change.name for change in loaded.changes if change.action == "removed"]
    assert removed == ["Questions › Support", "Deposits"]
    assert (Version.objects.count(), Metric.objects.count(), SubGroup.objects.count()) == (2, 3, 1)


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (("max_error_rate", "max_errors"), "“max_errors” is not a key"),
        (("concurrency", "concurency"), "“models.judge.concurency”"),
        (("sub_group", "subgroup"), "“tasks[1].subgroup”"),
        (("value =", "valeu ="), "metric “Support”: There is no option “valeu”"),
        (('"rouge_l"', '"rogue"'), "no metric kind “rogue”"),
        (('"Support"', '"rouge_l"'), "“rouge_l” is used twice"),
        (("versions.last_month", 'versions."v1 "'), "“v1” is used twice"),
        (("versions.last_month", "versions.v1"), "not valid TOML"),
        (("pass_score = 0.4", "pass_score = 40"), "pass_score: Ensure this value is less"),
        (("pass_score = 0.4", "pass_score = nan"), "pass_score” must be a number"),
        (("pass_score = 0.4", "pass_score = true"), "pass_score” must be a number"),
        (("pass_score = 0.4", "min_value = 0.4"), "“min_value” does not apply"),
        (("pass_score = 0.4", 'mapping = { answer = "a" }'), "“mapping.answer”"),
        (("7.5", "101"), "max_error_rate"),
        (("concurrency = 32", "concurrency = 0"), "models.judge: concurrency"),
        (("input = 0.15", "input = -1"), "price.input"),
        (in_version("timeout = 1e400"), "versions.v1: timeout"),
        (('model = "judge" }', 'model = "jduge" }'), "no evaluation model “jduge”"),
        (("http://127.0.0.1:9/app", "ftp://127.0.0.1/app"), "versions.v1: url"),
        (('"answer"', '"choices[0"'), "outputs.response"),
        (('"usage.in"', '"usage[0"'), "tokens.input"),
        (("{{query}}", "{{query}"), "versions.v1: body"),
        (("temperature = 0.1", "temperature = inf"), "not valid JSON"),
        (in_version('system_prompt = "Hi"'), "“system_prompt” does not apply"),
        (in_version('headers = { "A B" = "c" }'), "not a valid header"),
        (in_version('headers_env = { Authorization = "UNSET_NAME" }'), "UNSET_NAME is not set"),
        (('"general"', '"module"'), "needs a module"),
        (("questions.csv", "missing.csv"), "no file “missing.csv”"),
        (("area =", 'roles = { colour = "input" }\narea ='), "“roles.colour”"),
        (('file = "answers.csv"', 'files = { Other = "answers.csv" }'), "“files.Other”"),
        (second_task("answers.csv"), "several benchmark sets"),
    ],
)
def test_a_bad_suite_names_its_fault_and_stores_nothing(load, edit, named):
    with pytest.raises(SuiteError, match=r"^suite\.toml: ") as refusal:
        load(edit)
    assert named in str(refusal.value)
    assert not any(model.objects.exists() for model in (Application, EvaluationModel, Change))


def test_a_bad_row_is_named_with_its_file_and_undoes_the_whole_load(load):
    before = rows_of(loaded := load())
    with pytest.raises(SuiteError, match=r"answers\.csv: Row 3.*“8”"):
        load(files=OTHER_ROWS | {"answers.csv": "id,response\n8,a\n8,b\n"})
    assert rows_of(loaded) == before


def test_a_changed_file_replaces_the_rows_of_its_own_set(load):
    load()
    assert rows_of(load(files=OTHER_ROWS)) == [["8", "New?", "Yes"]]
    assert BenchmarkSet.objects.count() == 1


def test_two_files_of_one_name_are_two_sets(load):
    edits = (NO_UPLOAD, second_task("new/questions.csv"))
    files = {"new/questions.csv": OTHER_ROWS["questions.csv"]}
    tasks = load(*edits, files=files).criteria.tasks.all()
    assert [task.benchmark_set.row_count for task in tasks] == [1, 2]
    assert load(*edits, files=files).changes == []


def test_a_set_uploaded_by_hand_under_the_same_name_keeps_its_rows(load):
    application = Application.objects.create(name="Bank chatbot")
    own = factories.benchmark_set(application, factories.questions(5))
    BenchmarkSet.objects.update(name="questions")
    assert load().criteria.tasks.get().benchmark_set.name == "questions (2)"
    own.refresh_from_db()
    assert own.row_count == 5


def test_a_set_that_another_criteria_uses_keeps_its_rows(load):
    first = load().criteria
    shared = first.tasks.get().benchmark_set
    other = Criteria.objects.create(application=first.application, name="Nightly")
    other.tasks.create(name="Borrowed", benchmark_set=shared)
    loaded = load(files=OTHER_ROWS)
    shared.refresh_from_db()
    assert (shared.row_count, len(rows_of(loaded)), len(loaded.notes)) == (2, 1, 1)
    assert load(files=OTHER_ROWS).changes == []


def test_placeholders_and_mappings_give_columns_their_roles(load):
    files = {"questions.csv": "id,query,Channel,gold,topic\n8,Fee?,app,None,cards\n"}
    mapped = ("pass_score = 0.4", 'mapping = { expected_response = "gold" }')
    load(("0.1 }", '"{{channel}}" }'), mapped, files=files)
    roles = BenchmarkSet.objects.get().roles
    assert list(roles.values()) == ["input", "input", "reference", "metadata"]


def test_a_model_that_other_criteria_use_is_not_pointed_elsewhere(load):
    moved = ("127.0.0.1:9/v1", "127.0.0.1:10/v1")
    load()
    load(moved)
    load(moved, NIGHTLY)
    for edits in ([], [moved, ('model = "judge"\n', 'model = "larger"\n')]):
        with pytest.raises(SuiteError, match=r"“Nightly”.*also uses this model"):
            load(*edits)


def test_a_model_with_no_kind_is_of_the_kind_that_its_metrics_need(load):
    load(("answer_accuracy", "embedding_similarity"))
    assert EvaluationModel.objects.get().kind == "embedding"


def test_a_secret_is_encrypted_and_never_follows_a_version_to_another_host(load):
    secret = in_version('headers = { Authorization = "Bearer made-up", Channel = "app" }')
    version = load(secret).versions[0]
    assert (version.headers, load(secret).changes) == ({"Channel": "app"}, [])
    assert "made-up" not in str([*Version.objects.values(), *Change.objects.values()])
    moved = ("127.0.0.1:9/app", "127.0.0.1:10/app")
    assert "is not sent to" in version_problem(load(moved).versions[0])
    version = load(moved, in_version('headers = { X-Api-Key = "new" }')).versions[0]
    assert version.secrets_for(version.url) == {"X-Api-Key": "new"}


def test_outputs_that_the_suite_no_longer_names_are_not_scored(load):
    load()
    version = load(('file = "answers.csv"', "files = {}")).versions[1]
    assert version_problem(version) == "No outputs have been uploaded."
