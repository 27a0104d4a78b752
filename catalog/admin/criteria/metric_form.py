"""The metric page's three forms: the metric itself, its kind's options and its key mapping."""

from typing import Any

from django import forms
from django.utils.translation import gettext as _

from catalog import keys, metrics
from catalog.admin.criteria.option_fields import OptionsForm
from catalog.admin.criteria.pages import refuse_taken_name
from catalog.admin.criteria.tree import TaskNode, limit_fields, plain, versions_for
from catalog.mapping import resolve
from catalog.metrics import KINDS, Scorer
from catalog.models import EvaluationModel, Metric
from catalog.models.criteria import LIMIT_FIELDS

# Options that have no default. Any value will do to learn which inputs the kind reads.
_STAND_IN = "x"


class SettingsForm(forms.ModelForm[Metric]):
    class Meta:
        model = Metric
        fields = ["name", "model", "pass_score", "max_failure_rate", "min_value"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in LIMIT_FIELDS:
            self.initial[name] = plain(self.initial[name])
            if name not in limit_fields(self.instance):
                del self.fields[name]
        if kinds := KINDS[self.instance.kind].model_kinds:
            fitting = EvaluationModel.objects.filter(kind__in=kinds)
            self.fields["model"].queryset = fitting  # type: ignore[attr-defined]
        else:
            del self.fields["model"]

    def clean(self) -> None:
        refuse_taken_name(self, self.instance.task.metrics)

    @property
    def limits(self) -> list[forms.BoundField]:
        return [self[name] for name in limit_fields(self.instance)]


class MappingForm(forms.Form):
    prefix = "mapping"

    def __init__(self, scorer: Scorer, node: TaskNode, data: Any, stored: dict[str, str]) -> None:
        super().__init__(data, initial=stored)
        outputs = node.expected_output_keys
        automatic = resolve(scorer, {}, node.columns, outputs)
        # An output wins over a column of its name, so such a column is no choice.
        columns = [column for column in node.columns if column not in outputs]
        for name in (*scorer.inputs, *scorer.optional_inputs):
            found = (automatic.from_outputs | automatic.from_row).get(name)
            if found:
                blank = _("Automatic: %(key)s") % {"key": found}
            else:
                blank = _("Choose one") if name in automatic.missing else _("Not used")
            gone = [key for key in [stored.get(name)] if key and key not in (*outputs, *columns)]
            groups = {_("Outputs"): outputs, _("Columns"): columns, _("As saved"): gone}
            choices = [(title, [(k, k) for k in each]) for title, each in groups.items() if each]
            self.fields[name] = forms.ChoiceField(
                label=name,
                choices=[("", blank), *choices],
                required=False,
                help_text=_meaning(name),
            )

    @property
    def mapping(self) -> dict[str, str]:
        return {name: key for name, key in self.cleaned_data.items() if key}


def _meaning(key: str) -> str:
    return {
        keys.QUERY: _("What the user asked."),
        keys.RESPONSE: _("The output to score."),
        keys.RETRIEVED_CONTEXT: _("The passages that were retrieved."),
        keys.EXPECTED_RESPONSE: _("The right answer."),
        keys.ACCEPTED_RESPONSES: _("Further right answers, if there are any."),
        keys.REFERENCE_CONTEXT: _("The passages that should be retrieved."),
    }.get(key, "")


class MetricForms:
    def __init__(self, metric: Metric, data: Any) -> None:
        self.metric = metric
        self.node = TaskNode(metric.task, versions_for(metric.task.criteria))
        self.settings = SettingsForm(data, instance=metric)
        self.options = OptionsForm(metric.kind, data, metric.options)
        self.mapping = MappingForm(self._scorer(), self.node, data, metric.mapping)

    def _scorer(self) -> Scorer:
        """Which inputs there are depends on the options, even while some are still unfinished."""
        kind = self.metric.kind
        if self.options.is_valid():
            return metrics.build(kind, self.options.options)
        declared = KINDS[kind].options.model_fields
        options: dict[str, Any] = {n: _STAND_IN for n, f in declared.items() if f.is_required()}
        options |= self.metric.options
        if inputs := getattr(self.options, "cleaned_data", {}).get("inputs"):
            options |= {"inputs": inputs, "as_conversation": False}
        return metrics.build(kind, options)

    def is_valid(self) -> bool:
        """When it is, `metric` has the forms' values, unsaved."""
        if not all(form.is_valid() for form in (self.settings, self.options, self.mapping)):
            return False
        self.metric.options, self.metric.mapping = self.options.options, self.mapping.mapping
        return True

    @property
    def errors(self) -> list[str]:
        return [
            f"{form[name].label}: {message}" if name in form.fields else str(message)
            for form in (self.settings, self.options, self.mapping)
            for name, messages in form.errors.items()
            for message in messages
        ]
