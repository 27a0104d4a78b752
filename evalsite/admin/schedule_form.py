from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from catalog.clients.errors import CallError
from catalog.clients.http import parse_url
from runs.admin.forms import CapForm
from runs.choices import RunError, select
from runs.models import RunSchedule
from runs.schedules import choices_of


class ScheduleForm(forms.ModelForm[RunSchedule]):
    spending_cap = CapForm.base_fields["spending_cap"]
    # A password input never sends its value back, not even when the form has errors.
    webhook = forms.CharField(
        label=_("Webhook URL"),
        max_length=2000,
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_(
            "Optional. A Slack-compatible incoming webhook, which gets each verdict with a link. "
            "The URL is encrypted and never shown again."
        ),
    )
    removes_webhook = forms.BooleanField(label=_("Remove the webhook"), required=False)

    class Meta:
        model = RunSchedule
        fields = ["is_on", "frequency", "weekday", "time", "versions", "spending_cap"]
        widgets = {
            "time": forms.TimeInput({"type": "time"}, "%H:%M"),
            "versions": forms.CheckboxSelectMultiple,
        }

    def __init__(self, data: Any, instance: RunSchedule) -> None:
        super().__init__(data, instance=instance)
        fields: dict[str, Any] = self.fields
        fields["versions"].queryset = instance.criteria.application.versions.all()
        fields[
            "versions"
        ].required = False  # So that one whose versions are gone can be turned off.
        fields["time"].help_text = gettext(
            "In %(zone)s. An hourly schedule uses only the minute."
        ) % {"zone": settings.TIME_ZONE}
        fields["spending_cap"].help_text = gettext(
            "Optional, in %(currency)s for each run. A run that reaches it pauses."
        ) % {"currency": settings.CURRENCY}
        if instance.encrypted_webhook:
            fields["webhook"].widget.attrs["placeholder"] = gettext("Saved. Blank keeps it.")
        else:
            del fields["removes_webhook"]

    def clean_webhook(self) -> str:
        try:
            return self.cleaned_data["webhook"] and str(parse_url(self.cleaned_data["webhook"]))
        except CallError as error:
            raise forms.ValidationError(str(error)) from None

    def clean(self) -> None:
        data, schedule = self.cleaned_data, self.instance
        if not self.errors and data["is_on"]:
            schedule.spending_cap = data["spending_cap"]
            try:
                select(schedule.criteria, choices_of(schedule, [v.pk for v in data["versions"]]))
            except RunError as error:
                self.add_error(None, str(error))
        if self.errors and data.get("webhook"):
            self.add_error("webhook", gettext("Enter the URL again: it was not saved."))
        elif not self.errors and (data["webhook"] or data.get("removes_webhook")):
            schedule.set_webhook(data["webhook"])
