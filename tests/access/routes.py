"""Every route of the site, and an address for each that names real objects of the scene."""

import re
from typing import NamedTuple
from urllib.parse import urlencode

from django.contrib.contenttypes.models import ContentType
from django.urls import URLResolver, get_resolver

from catalog.models import Job


class Route(NamedTuple):
    pattern: str
    name: str


# The admin and the API leave these unnamed.
UNNAMED = {"<path:object_id>/": "old_style_link", "(?P<url>.*)$": "catch_all", "": "catch_all"}


def _routes_of(resolver, prefix="", namespace=""):
    for entry in resolver.url_patterns:
        pattern = prefix + str(entry.pattern).removeprefix("^")
        if isinstance(entry, URLResolver):
            inner = f"{namespace}{entry.namespace}:" if entry.namespace else namespace
            yield from _routes_of(entry, pattern, inner)
        else:
            yield Route(
                pattern, namespace + (entry.name or UNNAMED.get(str(entry.pattern), pattern))
            )


def routes():
    """Of several with one pattern, the first answers every method."""
    by_pattern = {}
    for route in _routes_of(get_resolver()):
        by_pattern.setdefault(route.pattern, route)
    return list(by_pattern.values())


def _arguments(route, scene):
    run = scene.run
    arguments = {
        "run_id": run.pk,
        "task_id": run.tasks.first().pk,
        "version_id": run.versions.get(name="현행").pk,
        "job_id": Job.objects.filter(run_id=run.pk).first().pk,
        "set_id": scene.first("catalog.benchmarkset").pk,
        "row_id": scene.first("catalog.row").pk,
        "file_id": scene.first("catalog.outputfile").pk,
        "upload_id": scene.upload.pk,
        "criteria_id": scene.criteria.pk,
        "quick_id": scene.first("runs.quickevaluation").pk,
        "metric_id": run.tasks.first().metrics.first().pk,
        "scoring_id": scene.first("runs.scoring").pk,
        "number": 1,
        "name": "pass_score" if "metric" in route.name else "max_error_rate",
        "area": "general",
        "suffix": "csv",
        "app_label": "catalog",
        "url": "runs/run",
        "content_type_id": ContentType.objects.get_for_model(run.report).pk,
        "object_id": run.report.pk,
    }
    if route.name == "api:upload_outputs":
        arguments["version_id"] = scene.first("catalog.outputfile").version_id
    if model := re.match(r"admin/(\w\w+)/(\w+)/.*<(?:\w+:)?(object_id|pk|id)>", route.pattern):
        arguments[model[3]] = scene.first(f"{model[1]}.{model[2]}").pk
    return arguments


def _query(route, scene):
    criteria = scene.criteria
    return {
        "admin:autocomplete": {
            "app_label": "catalog",
            "model_name": "version",
            "field_name": "application",
        },
        "admin:search": {"s": "평가", "extended": 1},
        "admin:catalog_version_sample": {"application": criteria.application_id},
        "admin:catalog_task_add": {"criteria": criteria.pk},
        "admin:catalog_subgroup_add": {"criteria": criteria.pk},
        "admin:catalog_metric_add": {"task": scene.first("catalog.task").pk},
        "admin:catalog_outputfile_add": {"version": scene.first("catalog.outputfile").version_id},
        "api:comparison": dict(
            zip("ab", scene.run.versions.values_list("name", flat=True), strict=False)
        ),
        "usage:try_settings": {"step": step_of(scene)},
    }.get(route.name)


def step_of(scene):
    version = scene.run.versions.get(name="현행")
    return f"{version._meta.model_name}-{version.pk}"


def address(route, scene):
    arguments, query = _arguments(route, scene), _query(route, scene)
    path = re.sub(
        r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>",
        lambda found: str(arguments[found[1] or found[2]]),
        route.pattern.removesuffix("$"),
    )
    return f"/{path}?{urlencode(query)}" if query else f"/{path}"


def addresses(scene):
    """By route name. Of two routes with one name, the later one's."""
    return {route.name: address(route, scene) for route in routes()}
