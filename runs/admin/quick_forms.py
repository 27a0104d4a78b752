"""The forms of a quick evaluation."""

from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold import widgets

from catalog.admin.benchmarks.forms import FileForm
from catalog.admin.generation_forms import generative_model_field, language_field
from catalog.metrics import KINDS
from catalog.models import Version
from runs.models import QuickEvaluation
from runs.quick import metrics


class SettingsForm(forms.Form):
    name = forms.CharField(
        label=_("Name"), max_length=200, widget=widgets.UnfoldAdminTextInputWidget
    )
    judge = generative_model_field(_("Judge"))
    metric_kinds = forms.MultipleChoiceField(
        choices=[(kind, kind) for kind in metrics.OFFERED_KINDS],
        initial=metrics.DEFAULT_KINDS,
        error_messages={"required": _("Tick at least one metric.")},
    )

    def metric_options(self) -> list[dict[str, Any]]:
        ticked = self["metric_kinds"].value() or []
        return [
            {
                "kind": kind,
                "label": metrics.label(kind),
                "description": gettext(KINDS[kind].description),
                "columns": metrics.headers_read_by(kind),
                "is_ticked": kind in ticked,
            }
            for kind in metrics.OFFERED_KINDS
        ]

    def fill(self, quick: QuickEvaluation) -> QuickEvaluation:
        data = self.cleaned_data
        quick.name, quick.judge = data["name"], data["judge"]
        quick.metric_kinds = [k for k in metrics.OFFERED_KINDS if k in data["metric_kinds"]]
        return quick


class NewQuickForm(SettingsForm):
    language = language_field(_("Language of the judge's reasons"))
    source = forms.ChoiceField(
        choices=[(each, each) for each in ("manual", "automatic")], initial="manual"
    )


class AnswersForm(FileForm):
    sheet = forms.CharField(
        label=_("Sheet"), max_length=255, required=False, strip=False, widget=forms.HiddenInput
    )

    def offer_sheets(self, sheets: list[str]) -> None:
        if len(sheets) > 1:
            choices = [("", gettext("Automatic")), *((sheet, sheet) for sheet in sheets)]
            self.fields["sheet"].widget = widgets.UnfoldAdminSelectWidget(choices=choices)


class VersionField(forms.ModelChoiceField):
    def label_from_instance(self, obj: Any) -> str:
        return f"{obj.application} › {obj.name}"


class SendForm(forms.Form):
    version = VersionField(
        Version.objects.exclude(kind=Version.Kind.UPLOADED)
        .select_related("application")
        .order_by("application__name", "pk"),
        label=_("Version"),
        widget=widgets.UnfoldAdminSelectWidget,
    )
