from decimal import Decimal
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from runs.admin.offer import FIELDS, Ticks
from runs.choices import MAX_SAMPLE_SIZE, Choices

DEFAULT_SAMPLE_SIZE = 20


class IdsField(forms.TypedMultipleChoiceField):
    """Any ids: `choices.select` passes over those that are not the Criteria's."""

    def __init__(self) -> None:
        super().__init__(coerce=int, required=False, widget=forms.MultipleHiddenInput)

    def valid_value(self, value: str) -> bool:
        return value.isascii() and value.isdigit() and len(value) < 18


class CapForm(forms.Form):
    spending_cap = forms.DecimalField(
        label=_("Spending cap"),
        required=False,
        min_value=Decimal("0.000001"),
        max_value=10**9 - 1,
        decimal_places=6,
    )


class NameForm(forms.Form):
    name = forms.CharField(
        label=_("Name"), max_length=200, error_messages={"required": _("A run needs a name.")}
    )


class EvaluateForm(forms.Form):
    metric = IdsField()


class LaunchForm(CapForm):
    versions = IdsField()
    tasks = IdsField()
    metrics = IdsField()
    outputs_only = forms.BooleanField(required=False)
    is_trial = forms.BooleanField(required=False)
    sample_size = forms.IntegerField(
        label=_("Rows for each task"), required=False, min_value=1, max_value=MAX_SAMPLE_SIZE
    )

    @classmethod
    def showing(cls, choices: Choices) -> "LaunchForm":
        return cls(
            initial={
                "outputs_only": choices.outputs_only,
                "is_trial": choices.sample_size is not None,
                "sample_size": choices.sample_size or DEFAULT_SAMPLE_SIZE,
                "spending_cap": choices.spending_cap,
            }
        )

    def clean(self) -> Any:
        data = self.cleaned_data
        if data["is_trial"] and data.get("sample_size", 0) is None:
            self.add_error("sample_size", _("Say how many rows the trial takes."))
        return data

    @property
    def ticks(self) -> Ticks:
        self.is_valid()
        return {name: self.cleaned_data.get(name, []) for name in FIELDS}

    @property
    def choices(self) -> Choices:
        data = self.cleaned_data
        return Choices(
            version_ids=data["versions"],
            task_ids=data["tasks"],
            metric_ids=data["metrics"],
            outputs_only=data["outputs_only"],
            sample_size=data["sample_size"] if data["is_trial"] else None,
            spending_cap=data["spending_cap"],
        )


class StartForm(NameForm):
    # The newest run when the confirmation was drawn.
    after = forms.IntegerField(min_value=0, max_value=2**62)


def problems_of(form: forms.Form) -> list[str]:
    return [f"{field.label}: {error}" for field in form for error in field.errors]
