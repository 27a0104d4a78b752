from django.contrib.auth.decorators import login_not_required
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from catalog.models import Worker


@login_not_required
@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    try:
        workers = Worker.objects.alive().filter(only_run_id=None).count()
    except (OperationalError, InterfaceError):
        return JsonResponse({"database": False, "workers": None}, status=503)
    return JsonResponse({"database": True, "workers": workers}, status=200 if workers else 503)
