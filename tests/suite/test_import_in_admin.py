import unicodedata

import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile

from catalog.models import Application, Change, EvaluationModel, Metric
from catalog.suite import archive
from tests.criteria.pages import url
from tests.suite.files import FILES, SUITE, UNPRICED, in_model, zipped


def upload(client, content, name="suite.zip", button="_save"):
    file = SimpleUploadedFile(name, content)
    return client.post(url("criteria_import"), {"file": file, button: "1"})


def with_files(text):
    return zipped(FILES | {"suite.toml": text})


def test_the_preview_shows_the_changes_and_stores_none_until_confirmed(operator, load):
    load()
    looser = with_files(SUITE.replace("rate = 15", "rate = 50"))
    (change,) = upload(operator, looser, button="_preview").context["loaded"].changes
    assert (change.name, change.before, change.after) == ("Questions › rouge_l", "15", "50")
    assert not Metric.objects.filter(max_failure_rate=50).exists()
    upload(operator, looser)
    assert Change.objects.get(after="50").username == operator.user.username


@pytest.mark.parametrize(("old", "new"), [("0.15", "0.01"), ("usage.in", "usage.other")])
def test_changing_a_price_or_token_path_needs_the_pricing_permission(operator, load, old, new):
    load()
    changed = with_files(SUITE.replace(old, new))
    assert "needs the pricing permission" in upload(operator, changed).context["error"]
    operator.user.user_permissions.add(Permission.objects.get(codename="change_prices"))
    upload(operator, changed)
    assert Change.objects.filter(before=old, after=new).exists()


def test_the_environment_is_not_read(operator, monkeypatch):
    monkeypatch.setenv("JUDGE_KEY", "made-up")
    suite = with_files(UNPRICED.replace(*in_model('api_key_env = "JUDGE_KEY"')))
    assert "command line only" in upload(operator, suite, button="_preview").text
    upload(operator, suite)
    assert EvaluationModel.objects.get().encrypted_secrets == ""


def test_a_local_model_must_be_registered_first(operator):
    suite = with_files(f'{UNPRICED}\n[models.bert]\nkind = "local"\nmodel = "/srv/model"\n')
    assert "Register it under Models" in upload(operator, suite).context["error"]
    EvaluationModel.objects.create(name="bert", kind="local", model="/srv/model")
    upload(operator, suite)
    assert Application.objects.exists()


def test_no_file_outside_the_archive_is_read_or_written(operator, tmp_path):
    outside = tmp_path / "outside.csv"
    outside.write_text(FILES["questions.csv"])
    for written in (str(outside), f"../../../../../..{outside}"):
        text = UNPRICED.replace("questions.csv", written)
        assert "outside the suite" in upload(operator, with_files(text)).context["error"]
        assert "as a zip" in upload(operator, text.encode(), "suite.toml").context["error"]
        assert "outside the suite" in upload(operator, zipped({written: "x"})).context["error"]
    assert (outside.read_text(), Application.objects.count()) == (FILES["questions.csv"], 0)


def test_a_folder_zipped_on_a_mac_loads(operator):
    files = {
        "gate/suite.toml": UNPRICED.replace("questions.csv", "질문.csv"),
        unicodedata.normalize("NFD", "gate/질문.csv"): FILES["questions.csv"],
        "gate/answers.csv": FILES["answers.csv"],
        "__MACOSX/gate/._suite.toml": "\0",
    }
    upload(operator, zipped(files))
    assert Application.objects.get().benchmark_sets.get().name == "질문"


def test_archives_that_are_broken_or_past_a_limit_are_refused(operator, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNZIPPED_BYTES", 2**20)
    for content, message in (
        (b"not a zip", "cannot be read"),
        (zipped(FILES), "exactly one suite.toml"),
        (zipped({f"{n}.csv": "" for n in range(501)}), "500 files"),
        (zipped({"large.csv": "0" * (2**20 + 1)}), "limit of 1 MB"),
    ):
        assert message in upload(operator, content).context["error"]
