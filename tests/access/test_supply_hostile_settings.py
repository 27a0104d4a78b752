"""What a user writes stays data. Runaway patterns and schemas are in tests/metrics."""

import io
import stat
import zipfile

import pytest

from catalog.clients.errors import CallError
from catalog.clients.template import compile_text
from catalog.metrics import OptionsError, build, check_options
from catalog.models import Row, Version
from tests.metrics.rows import ROW
from tests.suite.files import FILES, UNPRICED, in_version
from tests.suite.test_import_in_admin import upload, with_files

OTHER_SYNTAX = "{% debug %} {query.__class__} %(query)s ${HOME} $(id)"


def test_a_link_in_a_suites_archive_is_not_followed(operator, tmp_path):
    outside = tmp_path / "outside.csv"
    outside.write_text(FILES["questions.csv"])
    link = zipfile.ZipInfo("questions.csv")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("suite.toml", UNPRICED)
        archive.writestr("answers.csv", FILES["answers.csv"])
        archive.writestr(link, str(outside))
    assert "questions.csv" in upload(operator, buffer.getvalue()).context["error"]
    assert not Row.objects.exists()


def test_an_uploaded_suites_headers_read_no_variable(operator, monkeypatch):
    monkeypatch.setenv("TENANT", "from the environment")
    lines = 'headers = { X-Tenant = "${TENANT}" }\nheaders_env = { Authorization = "TENANT" }'
    upload(operator, with_files(UNPRICED.replace(*in_version(lines))))
    version = Version.objects.get(name="v1")
    assert (version.headers, version.encrypted_secrets) == ({"X-Tenant": "${TENANT}"}, "")


def test_a_template_fills_in_columns_and_nothing_else():
    row = {"query": "{{topic}}", "topic": "loans"}
    assert compile_text("{{query}} " + OTHER_SYNTAX)(row) == "{{topic}} " + OTHER_SYNTAX
    for expression in ("7*7", "query.__class__", "query|upper"):
        with pytest.raises(CallError, match="names no input column"):
            compile_text("{{" + expression + "}}")(row)


def test_a_judges_prompt_is_sent_as_written():
    prompt = "{{7*7}} " + OTHER_SYNTAX
    request = build("answer_accuracy", {"prompt": prompt}).request(ROW)
    assert request.messages[0]["content"].startswith(prompt)


@pytest.mark.parametrize("keyword", ["$ref", "$dynamicRef"])
def test_a_schema_cannot_refer_to_a_file(tmp_path, keyword):
    (tmp_path / "schema.json").write_text("{}")
    with pytest.raises(OptionsError, match="part of this schema"):
        check_options("json_schema", {"schema": {keyword: (tmp_path / "schema.json").as_uri()}})


def test_a_pattern_too_large_to_compile_is_refused():
    with pytest.raises(OptionsError, match="too large"):
        check_options("regex", {"pattern": "((a{1000}){1000}){1000}"})
