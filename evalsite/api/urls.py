from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import URLPattern, path, re_path
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI
from ninja.renderers import JSONRenderer

from catalog.api import reading, suites, uploads
from catalog.api.access import Token
from catalog.suite.archive import MAX_ARCHIVE_BYTES
from catalog.tabular.errors import MEGABYTE
from evalsite.api import errors, gates
from reports import api as reports
from runs.api import cases, controlling, watching
from usage import api as usage

# The largest file that any route takes, with room for the form around it.
MAX_REQUEST_BYTES = MAX_ARCHIVE_BYTES + MEGABYTE
_MULTIPART = "multipart/form-data"


class ReadableJson(JSONRenderer):
    json_dumps_params = errors.UNESCAPED


api = NinjaAPI(
    title="Evalsite",
    version="1",
    auth=Token(),
    renderer=ReadableJson(),
    openapi_url=None,
    docs_url=None,
)
_MODULES = (reading, uploads, suites, watching, controlling, cases, reports, usage, gates)
# Modules whose paths meet share a router, because one path cannot be in two.
for router in dict.fromkeys(module.router for module in _MODULES):
    api.add_router("", router)
for kind in (Exception, *api._exception_handlers):
    api.add_exception_handler(kind, errors.respond_to)


@api.get("/openapi.json", include_in_schema=False, url_name="schema")
def schema(request: HttpRequest) -> JsonResponse:
    return JsonResponse(openapi_schema())


def openapi_schema() -> dict[str, Any]:
    described = api.get_openapi_schema(path_prefix="/api/")
    error = errors.ErrorReply.model_json_schema(ref_template="#/components/schemas/{model}")
    described["components"]["schemas"] |= error.pop("$defs") | {"ErrorReply": error}
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/ErrorReply"}}}
    for methods in described["paths"].values():
        for operation in methods.values():
            operation["responses"]["4XX"] = {"description": "Error", "content": content}
            if form := operation.get("requestBody", {}).get("content", {}).get(_MULTIPART):
                form["encoding"] = _lists_as_repeated_fields(form["schema"]["properties"])
    return described


def _lists_as_repeated_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Unless told, Swagger UI joins a list's items with commas."""
    lists = (name for name, field in fields.items() if field.get("type") == "array")
    return {name: {"style": "form", "explode": True} for name in lists}


def reference(request: HttpRequest) -> HttpResponse:
    return render(request, "api/reference.html")


def _answering_in_json(view: Callable[..., Any]) -> Callable[..., Any]:
    """The routes check logins and CSRF themselves, since the middleware would answer in HTML."""

    @login_not_required
    @csrf_exempt
    @never_cache
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> Any:
        length = request.META.get("CONTENT_LENGTH", "")
        if length.isdecimal() and int(length) > MAX_REQUEST_BYTES:
            return errors.error_response(413)
        response = view(request, **arguments)
        if response.status_code != 405:
            return response
        refusal = errors.error_response(405)
        refusal["Allow"] = response["Allow"]
        return refusal

    return guarded


app_name = "api"
_routes = [each for each in api.urls[0] if isinstance(each, URLPattern) and each.name != "api-root"]
_routes.append(re_path("", lambda request: errors.error_response(404)))
for route in _routes:
    route.callback = _answering_in_json(route.callback)
urlpatterns = [path("docs", reference, name="reference"), *_routes]
