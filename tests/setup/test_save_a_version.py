import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.admin.pair_fields import ParametersField
from catalog.models import Change, Module, Version
from tests import factories
from tests.setup.forms import URL, errors_of, page_of, text_of, version_form

ADD = "/admin/catalog/version/add/"


def test_an_http_version_is_stored_as_typed_and_logged(operator, criteria):
    form = version_form(
        criteria,
        headers=[("X-Row", "{{id}}"), ("", "")],
        outputs=[("response", "결과.답변"), ("contexts", "docs[*].text")],
        body='{\r\n"z": "{{query}}", "a": {"b": {"c": 1}}}',
    )
    assert operator.post(ADD, form).url == page_of(criteria.application)
    version = Version.objects.get()
    assert version.headers == {"X-Row": "{{id}}"}
    assert version.outputs == {"response": "결과.답변", "retrieved_context": "docs[*].text"}
    assert version.body == '{\n"z": "{{query}}", "a": {"b": {"c": 1}}}'
    assert Change.objects.get(field="url", after=URL).username == operator.user.username


def test_a_chat_version_has_typed_parameters_and_nothing_of_the_hidden_fields(operator, criteria):
    parameters = [("temperature", "0.2"), ("reasoning_effort", "low"), ("stop", '["끝"]')]
    form = version_form(
        criteria, [("a b", "c")], [("response", "")], parameters, kind="chat", model="m", body="{"
    )
    operator.post(ADD, form)
    version = Version.objects.get()
    assert version.parameters == {"temperature": 0.2, "reasoning_effort": "low", "stop": ["끝"]}
    assert (version.body, version.headers, version.outputs) == ("", {}, {})


def test_an_uploaded_version_leads_to_its_upload(operator, criteria):
    response = operator.post(ADD, version_form(criteria, kind="uploaded"))
    version = Version.objects.get()
    assert response.url == f"/admin/catalog/outputfile/add/?version={version.pk}"
    assert version.url == ""


@pytest.mark.parametrize(
    ("fields", "field", "words"),
    [
        ({"body": '{\n"a": 1,\n}'}, "body", "line 3, column 1"),
        ({"body": '{"q": {{query}}}'}, "body", "in quotes"),
        ({"body": "{{query}}"}, "body", "in quotes"),
        ({"body": '{"q": "{{query}"}'}, "body", "“{{query}” is not a placeholder"),
        ({"body": '{"q": "{query}}"}'}, "body", "is not a placeholder"),
        ({"body": '{"q": "{query}"}'}, "body", "is not a placeholder"),
        ({"body": '{"q": ["{{ }}"]}'}, "body", "is not a placeholder"),
        ({"body": '{"q": NaN}'}, "body", "NaN"),
        ({"body": "[" * 5000 + "]" * 5000}, "body", "too deeply"),
        ({"url": "chatbot.example/ask"}, "url", "http://"),
        ({"url": "http://{{host}}/ask"}, "url", "host"),
        ({"headers": [("X Row", "1")]}, "headers", "letters, digits and hyphens"),
        ({"headers": [("X-Row", "1\r\nHost: a")]}, "headers", "one line"),
        ({"headers": [("X-Row", "1"), ("x-row", "2")]}, "headers", "twice"),
        ({"headers": [("", "1")]}, "headers", "needs a name"),
        ({"headers": [("X-Token", "{{id}}")]}, "headers", "cannot hold a placeholder"),
        ({"outputs": [("response", "docs[.text")]}, "outputs", "is not a path"),
        ({"outputs": [("intent", "")]}, "outputs", "needs a path"),
        ({"outputs": [("response", "a"), ("답변", "b")]}, "outputs", "twice"),
        ({"kind": "chat", "parameters": [("temperature", "0,5")]}, "parameters", "a number"),
        ({"kind": "chat", "parameters": [("model", "x")]}, "parameters", "set by Evalsite"),
        ({"kind": "chat", "parameters": [("stop", "['a']")]}, "parameters", "is not JSON"),
        ({"kind": "chat", "message_template": ""}, "message_template", "Enter the message"),
        ({"concurrency": 0}, "concurrency", "1"),
    ],
)
def test_a_mistake_is_named_beside_its_field(operator, criteria, fields, field, words):
    errors = errors_of(operator.post(ADD, version_form(criteria, **fields)))
    assert list(errors) == [field]
    assert words in errors[field]
    assert not Version.objects.exists()


def test_a_prompt_may_quote_json(operator, criteria):
    prompt = 'Reply like {"a": {"b": 1}} or {{"a": 1}}, in {{ reply language }}.'
    operator.post(ADD, version_form(criteria, kind="chat", model="m", system_prompt=prompt))
    assert Version.objects.get().system_prompt == prompt


def test_a_taken_name_is_refused_when_renaming(operator, criteria):
    factories.http_version(criteria, URL, "v1")
    second = factories.http_version(criteria, URL, "v2")
    errors = errors_of(operator.post(page_of(second), version_form(criteria, name="v1")))
    assert "already exists" in errors["__all__"]


def test_a_version_keeps_its_application_and_takes_only_its_modules(operator, criteria):
    other = factories.criteria().application
    foreign = Module.objects.create(application=other, name="Retriever")
    assert "module" in errors_of(operator.post(ADD, version_form(criteria, module=foreign.pk)))

    version = factories.http_version(criteria, URL)
    moved = version_form(criteria, application=other.pk, module=foreign.pk)
    assert "module" in errors_of(operator.post(page_of(version), moved))
    own = Module.objects.create(application=criteria.application, name="Retriever")
    operator.post(page_of(version), moved | {"module": own.pk})
    version.refresh_from_db()
    assert (version.application, version.module) == (criteria.application, own)


def test_lists_say_why_a_version_cannot_be_run(operator, criteria):
    operator.post(ADD, version_form(criteria, outputs=[("response", "")]), follow=True)
    for page in ("version/", "application/", f"application/{criteria.application_id}/change/"):
        assert "It has no output path." in text_of(operator.get(f"/admin/catalog/{page}"))


def test_a_request_without_a_placeholder_is_saved_with_a_warning(operator, criteria):
    response = operator.post(ADD, version_form(criteria, body='{"q": "hi"}'), follow=True)
    assert "every row would send the same request" in text_of(response)


def test_a_duplicate_has_the_connection_under_a_free_name(operator, criteria):
    version = factories.http_version(criteria, URL)
    assert operator.get(page_of(version, "duplicate")).status_code == 405
    for _ in range(2):
        response = operator.post(page_of(version, "duplicate"))
    *_, copy = versions = list(Version.objects.all())
    assert [each.name for each in versions] == ["v1", "v1 (2)", "v1 (3)"]
    assert (response.url, copy.connection) == (page_of(copy), version.connection)


texts = st.text(st.characters(codec="utf-8", exclude_characters="\x7f"), max_size=8)
scalars = st.booleans() | st.integers(-(10**9), 10**9) | texts | st.sampled_from(["007", "1", "[a"])


@settings(derandomize=True, database=None)
@given(st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(texts, inner)))
def test_a_parameter_shown_and_saved_again_is_unchanged(value):
    field = ParametersField()
    assert field.clean(field.prepare_value({"extra": value})) == {"extra": value}
