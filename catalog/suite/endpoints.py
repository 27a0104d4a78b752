"""Loading a suite's evaluation models and versions."""

import json
import re
from contextlib import suppress
from typing import Any

from django.utils.translation import gettext as _

from catalog.clients.application import Connection
from catalog.clients.paths import compile_path
from catalog.clients.template import placeholders
from catalog.metrics import KINDS
from catalog.models import Application, Criteria, Endpoint, EvaluationModel, Module, Version
from catalog.secrets import API_KEY, SecretError, is_secret_header
from catalog.suite.errors import SuiteError, at
from catalog.suite.load import PRICING_KEYS, Load
from catalog.suite.schema import EndpointSpec, ModelSpec, Suite, VersionSpec
from catalog.tabular import column_key
from catalog.template_checks import check_body, check_placeholders, check_url_template

_CALLED = {"url", "outputs", "concurrency", "rate_limit", "timeout", "tokens", "price", "module"}
_CHAT = {"base_url", "model", "system_prompt", "message_template", "parameters", "api_key_env"}
VERSION_KEYS = {
    "http": _CALLED | {"method", "headers", "headers_env", "body", "stream"},
    "chat": _CALLED | _CHAT,
    "uploaded": {"module", "file", "files", "tokens", "price"},
}
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


def load_model(load: Load, suite: Suite, criteria: Criteria, name: str, spec: ModelSpec) -> None:
    model = EvaluationModel.objects.filter(name=name).first() or EvaluationModel(name=name)
    kind = spec.kind or _kind_by_use(suite, model)
    url = spec.base_url.strip()
    if not url and kind != EvaluationModel.Kind.LOCAL:
        raise SuiteError(_("“%(name)s” is required.") % {"name": "base_url"})
    target = (url.rstrip("/"), spec.model, kind)
    is_changed = target != (model.url.rstrip("/"), model.model, model.kind)
    if is_changed and kind == EvaluationModel.Kind.LOCAL and not load.trusted:
        raise SuiteError(
            _(
                "An uploaded suite cannot name a new local model, which is read from the server."
                " Register it under Models first."
            )
        )
    if is_changed and model.pk:
        _refuse_if_shared(model, criteria)
    model.url = url
    _set_secrets(load, model, {}, {API_KEY: spec.api_key_env} if spec.api_key_env else {})
    own = {"kind": kind, "json_mode": spec.json_mode, "rule_based": spec.rule_based}
    load.save(model, **own, **_endpoint_values(spec))


def _kind_by_use(suite: Suite, model: EvaluationModel) -> str:
    """With no `kind`, a model is of the kind that its metrics need."""
    users = (metric for task in suite.tasks for metric in task.metrics)
    needs = [KINDS[m.kind].model_kinds for m in users if m.model == model.name and m.kind in KINDS]
    kinds = (model.kind, *EvaluationModel.Kind.values)
    return next((kind for kind in kinds if all(kind in need for need in needs)), model.kind)


def _refuse_if_shared(model: EvaluationModel, criteria: Criteria) -> None:
    other = Criteria.objects.exclude(pk=criteria.pk).filter(tasks__metrics__model=model).first()
    if other:
        raise SuiteError(
            _(
                "“%(criteria)s” of “%(application)s” also uses this model, so a suite cannot point"
                " it at another endpoint. Give it another name, or change it in the admin."
            )
            % {"criteria": other, "application": other.application}
        )


def load_module(load: Load, application: Application, name: str | None) -> Module | None:
    if name is None:
        return None
    module = application.modules.filter(name=name).first()
    if module is None:
        load.save(module := Module(application=application), name=name)
    return module


def load_version(load: Load, application: Application, name: str, spec: VersionSpec) -> Version:
    _check_keys(spec)
    version = application.versions.filter(name=name).first()
    version = version or Version(application=application, name=name)
    version.url = (spec.url or spec.base_url).strip()
    secret = {name: text for name, text in spec.headers.items() if is_secret_header(name)}
    _check_headers(spec, secret)
    variables = {API_KEY: spec.api_key_env} if spec.api_key_env else spec.headers_env
    if version.kind != spec.kind:
        version.set_secrets({})  # A key is no header, and a header no key.
    _set_secrets(load, version, secret, variables)
    load.save(
        version,
        module=load_module(load, application, spec.module),
        headers={name: text for name, text in spec.headers.items() if name not in secret},
        body=version.body if _same_json(version.body, spec.body) else spec.body,
        outputs={column_key(key): path for key, path in spec.outputs.items()},
        **{key: getattr(spec, key) for key in ("kind", "method", "stream")},
        **{key: getattr(spec, key) for key in ("system_prompt", "message_template")},
        **_endpoint_values(spec),
    )
    _check_templates(version)
    return version


def _check_keys(spec: VersionSpec) -> None:
    for key in sorted(spec.model_fields_set - VERSION_KEYS[spec.kind]):
        message = _("“%(key)s” does not apply to this kind of version: %(kind)s.")
        raise SuiteError(message % {"key": key, "kind": Version.Kind(spec.kind).label})
    for first, second in (("file", "files"), ("url", "base_url")):
        if {first, second} <= spec.model_fields_set:
            message = _("Give “%(first)s” or “%(second)s”, not both.")
            raise SuiteError(message % {"first": first, "second": second})


def _check_headers(spec: VersionSpec, secret: dict[str, str]) -> None:
    for name in (*spec.headers, *spec.headers_env):
        if not _HEADER_NAME.fullmatch(name) or re.search("[\r\n]", spec.headers.get(name, "")):
            raise SuiteError(_("“%(name)s” is not a valid header.") % {"name": name})
        if name in secret and placeholders(Connection(headers={name: secret[name]})):
            message = _("“%(name)s” is kept as a secret, so it cannot hold a placeholder.")
            raise SuiteError(message % {"name": name})


def _check_templates(version: Version) -> None:
    for key, path in version.outputs.items():
        with at(f"outputs.{key}"):
            compile_path(path)
    for key, text, check in (
        ("url", version.url, check_url_template),
        ("body", version.body, check_body),
        ("system_prompt", version.system_prompt, check_placeholders),
        ("message_template", version.message_template, check_placeholders),
        *((f"headers.{name}", text, check_placeholders) for name, text in version.headers.items()),
    ):
        with at(key):
            if text:
                check(text)


def _same_json(first: str, second: str) -> bool:
    """The same keys in the same order, however they are laid out."""
    with suppress(ValueError):
        return json.dumps(json.loads(first)) == json.dumps(json.loads(second))
    return False


def _endpoint_values(spec: EndpointSpec) -> dict[str, Any]:
    """Omitted limits return to their defaults, while omitted prices and token paths stay."""
    values = {key: getattr(spec, key) for key in ("model", "parameters", "concurrency")}
    values |= {"rate_limit": spec.rate_limit, "timeout": spec.timeout}
    for field, key in PRICING_KEYS.items():
        table, part = key.split(".")
        if (value := getattr(getattr(spec, table, None), part, None)) is not None:
            values[field] = value
    return values


def _set_secrets(
    load: Load, endpoint: Endpoint, given: dict[str, str], variables: dict[str, str]
) -> None:
    """Omitted secrets stay, bound to their own host: a new host never inherits them."""
    read = {name: load.secret(variable) for name, variable in variables.items()}
    given = given | {name: value for name, value in read.items() if value}
    if not given:
        return
    stored: dict[str, str] = {}
    with suppress(SecretError):
        stored = endpoint.secrets_for(endpoint.url)
    replaced = {name.lower() for name in given}
    wanted = {name: text for name, text in stored.items() if name.lower() not in replaced} | given
    if wanted != stored:
        with suppress(ValueError):  # Saving reports the URL that cannot be parsed.
            endpoint.set_secrets(wanted)
