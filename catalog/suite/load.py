"""One load of a suite: what it may read, and the record of what it changes."""

import os
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db.models import Model
from django.utils.translation import gettext as _

from catalog.changes import differences, save_logged
from catalog.models import Change
from catalog.models.pricing import PRICE_FIELDS, TOKEN_PATH_FIELDS, may_change_prices
from catalog.suite.errors import SuiteError

PARTS = ("input", "output", "cached")
PRICING_KEYS = {
    **{name: f"price.{part}" for name, part in zip(PRICE_FIELDS, PARTS, strict=True)},
    **{name: f"tokens.{part}" for name, part in zip(TOKEN_PATH_FIELDS, PARTS, strict=True)},
}
# What the preview shows besides the fields that the change log keeps.
_SHOWN_TOO = (
    *("type", "domain", "language", "description", "area", "sub_group", "module"),
    *("benchmark_set", "origin", "rule_based"),
)


@dataclass(frozen=True)
class SuiteChange:
    """A line of the preview."""

    action: Literal["added", "changed", "removed"]
    kind: str
    name: str
    field: str = ""
    before: str = ""
    after: str = ""


@dataclass
class Load:
    # None for a lone uploaded .toml, which has no files.
    folder: Path | None
    user: Any
    trusted: bool
    changes: list[SuiteChange] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def file(self, written: str) -> Path:
        names = {"file": written}
        if self.folder is None:
            raise SuiteError(_("Upload the suite as a zip that also holds “%(file)s”.") % names)
        if not self.trusted:
            written = unicodedata.normalize("NFC", written)
        path = Path(os.path.realpath(self.folder / written.replace("\\", "/")))
        if not self.trusted and not path.is_relative_to(self.folder.resolve()):
            raise SuiteError(_("“%(file)s” is outside the suite's archive.") % names)
        if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on an overlong name
            raise SuiteError(_("There is no file “%(file)s”.") % names)
        return path

    def secret(self, variable: str) -> str | None:
        names = {"variable": variable}
        if not self.trusted:
            note = _("%(variable)s is read on the command line only. Enter its secret by hand.")
            self.notes.append(note % names)
            return None
        if value := os.environ.get(variable, "").strip():
            return value
        raise SuiteError(_("The environment variable %(variable)s is not set.") % names)

    def save(self, instance: Model, **values: Any) -> None:
        """Set, validate and save. None stands for a field's default."""
        for name, value in values.items():
            default = instance._meta.get_field(name).get_default  # type: ignore[union-attr]
            setattr(instance, name, default() if value is None else value)
        _validate(instance)
        before = type(instance)._base_manager.filter(pk=instance.pk).first()
        self._check_pricing(before, instance)
        logged = save_logged(instance, self.user)
        if before is None:
            self.record("added", instance)
            return
        edits = [(change.field, change.before, change.after) for change in logged]
        for name in _SHOWN_TOO:
            if getattr(before, name, None) != getattr(instance, name, None):
                edits.append((name, _shown(before, name), _shown(instance, name)))
        for name, old, new in edits:
            self.record("changed", instance, _label(instance, name), old, new)

    def remove(self, instance: Model) -> None:
        self.record("removed", instance)
        log_removal(instance, self.user)
        instance.delete()

    def record(self, action: Any, instance: Model, *detail: str) -> None:
        name = f"{instance.task} › {instance}" if hasattr(instance, "task") else str(instance)
        self.changes.append(SuiteChange(action, str(instance._meta.verbose_name), name, *detail))

    def _check_pricing(self, before: Model | None, after: Model) -> None:
        changed = [c.field for c in differences(before, after) if c.field in PRICING_KEYS]
        if changed and not self.trusted and not (self.user and may_change_prices(self.user)):
            message = _("Changing “%(key)s” needs the pricing permission. Leave it out to keep it.")
            raise SuiteError(message % {"key": PRICING_KEYS[changed[0]]})


def log_removal(instance: Model, user: Any) -> None:
    """Deleting a metric lifts its limits, so the log shows them going."""
    changes = list(differences(None, instance))
    for change in changes:
        change.before, change.after = change.after, ""
        change.username = user.get_username() if user else ""
    Change.objects.bulk_create(changes)


def _validate(instance: Model) -> None:
    try:
        instance.full_clean(validate_unique=False, validate_constraints=False)
    except ValidationError as error:
        name, messages = next(iter(error.message_dict.items()))
        place = "" if name == NON_FIELD_ERRORS else f"{PRICING_KEYS.get(name, name)}: "
        raise SuiteError(place + messages[0]) from None


def _label(instance: Any, name: str) -> str:
    if name == "encrypted_secrets":
        return _("secrets")
    return str(instance._meta.get_field(name).verbose_name)


def _shown(instance: Model, name: str) -> str:
    display = getattr(instance, f"get_{name}_display", None)
    value = display() if display else getattr(instance, name)
    return "" if value is None else str(value)
