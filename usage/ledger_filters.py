"""Which part of the ledger is shown."""

from datetime import date
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _

from usage import ledger
from usage.models import LedgerEntry
from usage.tallies import month_of, next_month

ALL_TIME = "all"
# Each is also a field of the entries.
NAMES = ("application_name", "version_name", "model_name")


def month_label(month: date) -> str:
    return date_format(month, "YEAR_MONTH_FORMAT")


class LedgerFilters(forms.Form):
    period = forms.RegexField(
        rf"^({ALL_TIME}|[12][0-9]{{3}}-(0[1-9]|1[0-2]))$",
        label=_("Period"),
        required=False,
        widget=forms.Select,
    )
    application_name = forms.CharField(label=_("Application"), required=False, widget=forms.Select)
    version_name = forms.CharField(label=_("Version"), required=False, widget=forms.Select)
    model_name = forms.CharField(label=_("Evaluation model"), required=False, widget=forms.Select)
    purpose = forms.ChoiceField(
        label=_("Purpose"), required=False, choices=[("", _("All")), *LedgerEntry.PURPOSES]
    )

    def _months(self) -> tuple[date | None, date | None]:
        period = self.cleaned_data["period"]
        if period == ALL_TIME:
            return None, None
        if period:
            month = date.fromisoformat(f"{period}-01")
            return month, next_month(month)
        now = month_of(timezone.now())
        return next_month(now.replace(year=now.year - 1)), None

    def entries(self) -> list[LedgerEntry]:
        """Also fills the lists with what the period holds. A filter that is not valid fits none."""
        is_valid = self.is_valid()
        in_period = ledger.entries(*self._months()) if "period" in self.cleaned_data else []
        self._offer(in_period)
        wanted = {
            key: value for key, value in self.cleaned_data.items() if key != "period" and value
        }
        fits = (e for e in in_period if all(getattr(e, key) == wanted[key] for key in wanted))
        return list(fits) if is_valid else []

    def _offer(self, in_period: list[LedgerEntry]) -> None:
        months = {entry.month for entry in in_period} | {month_of(timezone.now())}
        months |= {*LedgerEntry.objects.values_list("month", flat=True).distinct()}
        self._choose_from(
            "period",
            [("", _("Last 12 months")), (ALL_TIME, _("All time"))]
            + [(f"{month:%Y-%m}", month_label(month)) for month in sorted(months, reverse=True)],
        )
        for field in NAMES:
            names = {getattr(entry, field) for entry in in_period} | {self.cleaned_data.get(field)}
            self._choose_from(
                field, [("", _("All")), *((n, n) for n in sorted(filter(None, names)))]
            )

    def _choose_from(self, field: str, choices: list[tuple[str, Any]]) -> None:
        self.fields[field].widget.choices = choices
