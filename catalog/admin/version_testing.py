"""The Test button of a version: send one row, and show what the paths read from the reply."""

import json
from collections.abc import Collection, Mapping
from dataclasses import astuple, replace
from typing import Any

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation
from django.utils.translation import gettext as _

from catalog import direct_calls, keys
from catalog.clients.application import Reply, read_outputs
from catalog.clients.errors import CallError, excerpt
from catalog.clients.template import placeholders
from catalog.clients.tokens import suggest_token_paths
from catalog.keys import Role
from catalog.mapping import find
from catalog.models import Application, BenchmarkSet, PaidCall, Version
from catalog.models.pricing import TOKEN_PATH_FIELDS, may_change_prices
from catalog.reply_tree import reply_tree, suggest_answer_path, suggest_contexts_path
from catalog.text import storable

INPUT_PREFIX = "input:"
OTHER_OUTPUT = "other_output"


def sample_inputs(application: Application, names: Collection[str]) -> dict[str, str]:
    """The first row's cell for each name that is an input column of one of its own sets."""
    # Template sets hold hostile requests, which nobody expects a connection test to send.
    sets = application.benchmark_sets.exclude(origin=BenchmarkSet.Origin.TEMPLATE)
    inputs = {each: [*each.columns_with(Role.INPUT), keys.ID] for each in sets if each.row_count}
    best = max(
        inputs, key=lambda each: sum(bool(find(n, inputs[each])) for n in names), default=None
    )
    with translation.override(application.language):
        cells = {keys.QUERY: _("Hello. What can you help me with?"), keys.ID: "1"}
    if best and (row := best.current_rows().order_by("position").first()):
        cells |= {name: row.values.get(name, "") for name in inputs[best]} | {keys.ID: row.key}
    return {name: cells[column] for name in names if (column := find(name, cells))}


def send_row(request: HttpRequest, version: Version) -> HttpResponse:
    if version.kind == Version.Kind.UPLOADED or not version.url:
        raise CallError(_("Enter the URL first."))
    if version.kind == Version.Kind.CHAT and not version.model:
        raise CallError(_("Enter the model's name first."))
    names = placeholders(version.connection)
    inputs = sample_inputs(version.application, names) | _typed_inputs(request.POST)
    charge = direct_calls.Charge(PaidCall.Purpose.TEST, version.application.name)
    version.name = version.name or _("Unsaved version")
    [fetched] = direct_calls.fetch_outputs(version, [inputs], charge)
    if not (reply := fetched.reply):
        raise CallError(fetched.error)
    context = {
        "reply": reply,
        "kept_reply": [reply.body, reply.streamed],
        "tree": reply_tree(reply.body, reply.streamed),
        "targets": _targets(request),
        "has_placeholders": bool(names),
    }
    context |= _readings(request, version, reply)
    return render(request, "admin/catalog/version/test_result.html", context)


def read_again(request: HttpRequest, version: Version) -> HttpResponse:
    """The page sends back the reply that it holds, so that trying a path costs no call."""
    try:
        body, streamed = json.load(request.FILES["reply"])  # type: ignore[arg-type]
    except (KeyError, TypeError, ValueError, RecursionError):
        raise BadRequest from None
    reply = Reply(body, bool(streamed) and isinstance(body, list))
    return render(
        request, "admin/catalog/version/readings.html", _readings(request, version, reply)
    )


def _typed_inputs(data: Mapping[str, Any]) -> dict[str, str]:
    names = (name for name in data if name.startswith(INPUT_PREFIX))
    return {
        name.removeprefix(INPUT_PREFIX): storable(data[name]).replace("\r\n", "\n")
        for name in names
    }


def _may_connect(request: HttpRequest) -> bool:
    return any(request.user.has_perm(f"catalog.{verb}_version") for verb in ("add", "change"))


def _targets(request: HttpRequest) -> list[tuple[str, str]]:
    outputs = [
        (keys.RESPONSE, _("Answer")),
        (keys.RETRIEVED_CONTEXT, _("Contexts")),
        (OTHER_OUTPUT, _("Another output")),
    ]
    labels = (_("Input tokens"), _("Output tokens"), _("Cached tokens"))
    tokens = list(zip(TOKEN_PATH_FIELDS, labels, strict=True))
    return (outputs if _may_connect(request) else []) + (
        tokens if may_change_prices(request.user) else []
    )


def _readings(request: HttpRequest, version: Version, reply: Reply) -> dict[str, Any]:
    paths = {keys.RESPONSE: ""} if version.kind == Version.Kind.CHAT else {}
    token_paths = version.token_paths
    readings = [_reading(version, reply, *pair) for pair in (paths | version.outputs).items()]
    found = [reading["key"] for reading in readings if "error" not in reading]
    return {
        "readings": readings,
        "has_token_paths": any(astuple(token_paths)),
        "tokens": token_paths.read(reply.body, reply.streamed),
        "suggestions": _suggestions(request, version, reply, found),
    }


def _reading(version: Version, reply: Reply, key: str, path: str) -> dict[str, Any]:
    """Each path is read alone, so that one that does not fit hides no other."""
    alone = {"kind": "http", "outputs": {key: path}} if path else {"outputs": {}}
    try:
        value = read_outputs(replace(version.connection, **alone), reply).get(key, "")  # type: ignore[arg-type]
    except CallError as error:
        return {"key": key, "path": path, "error": str(error)}
    items = value if isinstance(value, list) else [value]
    texts = (i if isinstance(i, str) else json.dumps(i, ensure_ascii=False) for i in items[:3])
    return {
        "key": key,
        "path": path,
        "texts": [excerpt(text, 300) for text in texts],
        "count": len(items) if isinstance(value, list) else None,
    }


def _suggestions(
    request: HttpRequest, version: Version, reply: Reply, found_keys: list[str]
) -> list[dict[str, str]]:
    wanted = []
    if version.kind == Version.Kind.HTTP and _may_connect(request):
        for key, label, suggest in (
            (keys.RESPONSE, _("Use as the answer"), suggest_answer_path),
            (keys.RETRIEVED_CONTEXT, _("Use as the contexts"), suggest_contexts_path),
        ):
            if key not in found_keys and (path := suggest(reply.body, reply.streamed)):
                wanted.append({"label": label, "shown": path, "paths": json.dumps({key: path})})
    is_counted = version.token_paths.read(reply.body, reply.streamed)
    needs_counts = may_change_prices(request.user) and not is_counted
    if needs_counts and (found := suggest_token_paths(reply.body, reply.streamed)):
        paths = json.dumps(dict(zip(TOKEN_PATH_FIELDS, astuple(found), strict=True)))
        shown = f"{found.input}, {found.output}"
        wanted.append({"label": _("Use as the token counts"), "shown": shown, "paths": paths})
    return wanted
