"""Saving Usage settings: new prices and token paths for one run, kept for the runs after it."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils.translation import gettext as _

from catalog.changes import save_logged
from catalog.models import EvaluationModel, PaidCall
from catalog.models.pricing import PRICE_FIELDS, TOKEN_PATH_FIELDS, may_change_prices
from runs.choices import RunError, cap_problem
from runs.control import work_done
from runs.models import Run, RunModel, RunVersion
from usage import jobs, posting, recounting, summary
from usage.models import LedgerEntry, Posting, Recount, Summary
from usage.rows import answered_calls
from usage.stamps import is_at_rest, locked

# Up to so many outputs and cases, a run is recomputed on the spot.
SMALL_RUN = 5000

# A model that served only the report has no snapshot, so its latest call stands for it.
Called = RunVersion | RunModel | PaidCall


def versions_to_set_up(run: Run) -> list[RunVersion]:
    return [each for each in run.versions.all() if answered_calls(fetch__version=each).exists()]


def models_to_set_up(run: Run) -> list[RunModel | PaidCall]:
    models = list(run.models.exclude(kind=EvaluationModel.Kind.LOCAL))
    calls = PaidCall.objects.filter(run_id=run.pk, currency=run.currency)
    calls = calls.exclude(model_name__in=[model.name for model in models])
    names = calls.order_by("model_name").values_list("model_name", flat=True).distinct()
    return [*models, *(calls.filter(model_name=name).latest("pk") for name in names)]


def name_of(called: Called) -> str:
    return called.model_name if isinstance(called, PaidCall) else called.name


def source_of(called: Called) -> Any:
    if isinstance(called, PaidCall):
        return EvaluationModel.objects.filter(name=called.model_name).first()
    return called.source


def still_running() -> str:
    return _("Usage settings can be saved once the run has ended or stopped.")


@transaction.atomic
def save_settings(run: Run, wanted: Sequence[tuple[Called, Mapping[str, Any]]], user: Any) -> bool:
    """Whether anything changed. Raises `RunError` or `ValidationError`, and then stores nothing."""
    if not may_change_prices(user):
        raise PermissionDenied
    run = locked(run.pk) or run
    if not is_at_rest(run):
        raise RunError(still_running())
    changed = [_save(run, called, values, user) for called, values in wanted]
    if not any(changed):
        return False
    Summary.objects.filter(run=run).delete()
    Posting.objects.filter(run=run).update(final_for=None)
    if work_done(run) <= SMALL_RUN:
        recounting.finish(run)
        summary.build(run)
    else:
        jobs.queue_summary(run)
    return True


def _save(run: Run, called: Called, values: Mapping[str, Any], user: Any) -> bool:
    called.refresh_from_db()
    prices = _changed_group(called, values, PRICE_FIELDS)
    paths = _changed_group(called, values, TOKEN_PATH_FIELDS)
    if not (prices or paths):
        return False
    _write(called, prices | paths, user)
    is_capped = run.spending_cap is not None and not isinstance(called, PaidCall)
    if is_capped and (problem := cap_problem(called)):
        raise RunError(problem)
    if source := source_of(called):
        # The catalog's prices are in the site's currency, which may have changed since the run.
        _write(source, paths | (prices if run.currency == settings.CURRENCY else {}), user)
    if not isinstance(called, RunVersion):
        _reprice_report_calls(run, called)
    elif paths:
        Recount.objects.filter(version=called).delete()
        Recount.objects.create(version=called)
    return True


def _changed_group(called: Called, values: Mapping[str, Any], fields: Sequence[str]) -> dict:
    """All of `fields` or none, so that mending an old run's paths brings back no old prices."""
    if all(values[field] == getattr(called, field) for field in fields if field in values):
        return {}
    return {field: values.get(field, getattr(called, field)) for field in fields}


def _write(instance: Any, values: Mapping[str, Any], user: Any) -> None:
    for field, value in values.items():
        setattr(instance, field, instance._meta.get_field(field).clean(value, instance))
    save_logged(instance, user)


def _reprice_report_calls(run: Run, called: RunModel | PaidCall) -> None:
    posting.lock_paid_calls()
    served = {"run_id": run.pk, "model_name": name_of(called), "currency": run.currency}
    prices = dict(zip(PRICE_FIELDS, called.prices, strict=True))
    PaidCall.objects.filter(**served).update(**prices)
    LedgerEntry.objects.filter(**served).exclude(purpose=LedgerEntry.RUN).update(**prices)
