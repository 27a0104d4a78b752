"""What a browser posts from the pages of versions and evaluation models."""

from html import unescape

from django.urls import reverse

from tests import factories

SECRET = "sk-only-for-this-test-12345"
URL = "http://127.0.0.1:9/chat"
REPLY = {
    "id": "a-long-request-identifier-that-is-no-answer",
    "결과": {"답변": "한도는 500만 원입니다."},
    "docs": [{"id": "d1", "text": "이체 한도 안내문"}, {"id": "d2", "text": "수수료 안내문"}],
    "intent": "limit",
    "usage": {"prompt_tokens": 120, "completion_tokens": 30},
}
LIMITS = {"concurrency": 8, "timeout": 60}


def rows(field, *pairs):
    """Each pair is a name and a value, and a third item ticks Secret."""
    return {
        f"{field}-{index}-{part}": value
        for index, pair in enumerate(pairs)
        for part, value in zip(("name", "value", "secret"), pair, strict=False)
    }


def version_form(criteria, headers=(), outputs=(("response", "answer"),), parameters=(), **fields):
    defaults = {
        "application": criteria.application_id,
        "name": "v1",
        "kind": "http",
        "method": "POST",
        "url": URL,
        "body": '{"query": "{{query}}"}',
        "message_template": "{{query}}",
    }
    listed = rows("headers", *headers) | rows("outputs", *outputs) | rows("parameters", *parameters)
    return defaults | LIMITS | listed | fields


def model_form(url, **fields):
    defaults = {"name": "judge", "kind": "generative", "model": "m", "json_mode": "auto"}
    return defaults | LIMITS | {"url": url} | fields


def page_of(instance, action="change"):
    meta = instance._meta
    return reverse(f"admin:{meta.app_label}_{meta.model_name}_{action}", args=[instance.pk])


def version_with_secret(criteria, url=URL, **fields):
    version = factories.http_version(criteria, url, **fields)
    version.set_secrets({"Authorization": SECRET})
    version.save()
    return version


def text_of(response):
    return unescape(response.content.decode())


def errors_of(response):
    assert response.status_code == 200, "the form was accepted"
    return {
        name: " ".join(each) for name, each in response.context["adminform"].form.errors.items()
    }
