"""The Preview panel of the metric page."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from catalog.admin.criteria.metric_form import MetricForms
from catalog.metrics.values import as_text
from catalog.models import Metric, Version
from catalog.preview import PreviewedCase, PreviewError, preview
from catalog.readiness import task_problem, version_problem


class PreviewForm(forms.Form):
    prefix = "preview"

    version = forms.ModelChoiceField[Version](None, label=_("Version"), empty_label=None)
    rows = forms.TypedChoiceField(label=_("Rows"), choices=[(n, n) for n in (3, 5, 10)], coerce=int)

    def __init__(self, metric_forms: MetricForms, data: Any) -> None:
        task, versions = metric_forms.node.task, metric_forms.node.versions
        ready = (v for v in versions if not (version_problem(v) or task_problem(task, v)))
        super().__init__(data, initial={"version": next(ready, None)})
        own = Version.objects.filter(pk__in=[version.pk for version in versions])
        self.fields["version"].queryset = own  # type: ignore[attr-defined]


def preview_context(metric_forms: MetricForms, form: PreviewForm) -> dict[str, Any]:
    if not metric_forms.is_valid():
        return {"preview_errors": metric_forms.errors}
    if not form.is_valid():
        return {"preview_errors": [_("Choose a version to preview with.")]}
    metric = metric_forms.metric
    try:
        cases = preview(metric, form.cleaned_data["version"], form.cleaned_data["rows"])
    except PreviewError as error:
        return {"preview_errors": [str(error)]}
    return {"cases": [_shown(case, metric) for case in cases]}


def _shown(case: PreviewedCase, metric: Metric) -> dict[str, Any]:
    shown = {"case": case, "inputs": [(key, as_text(v)) for key, v in case.values.items()]}
    if case.score is None:
        return shown
    value, limit, extras = case.score.value, float(metric.pass_score), dict(case.score.extras)
    rounded = round(value, 3)
    return shown | {
        "is_correct": value >= limit,
        # Never rounded onto the other side of the pass score.
        "score": f"{rounded:g}" if (rounded >= limit) == (value >= limit) else repr(value),
        "claims": extras.pop("items", []),
        "extras": [(name, as_text(each)) for name, each in extras.items()],
    }
