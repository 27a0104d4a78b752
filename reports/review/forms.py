from django import forms

from reports.models import SignOff

MAX_NOTE_CHARACTERS = 1000
MAX_COMMENT_CHARACTERS = 2000


class MarkForm(forms.Form):
    # Blank clears the mark.
    mark = forms.ChoiceField(choices=[("right", "right"), ("wrong", "wrong")], required=False)
    note = forms.CharField(max_length=MAX_NOTE_CHARACTERS, required=False)


class _Lines(forms.CharField):
    def to_python(self, value: str | None) -> str | None:
        # A browser counts a line break as one character, and sends two.
        return super().to_python(value and value.replace("\r\n", "\n"))


class SignOffForm(forms.Form):
    decision = forms.ChoiceField(choices=SignOff.Decision.choices)
    comment = _Lines(max_length=MAX_COMMENT_CHARACTERS, required=False)
