"""Duplicating a Criteria. The copy shares its benchmark sets, versions and models."""

from copy import copy
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from catalog.admin.criteria.pages import free_name
from catalog.changes import save_logged
from catalog.models import Criteria


def _saved_copy(original: Any, user: Any, **values: Any) -> Any:
    made = copy(original)
    made.pk, made._state.adding = None, True
    for name, value in values.items():
        setattr(made, name, value)
    save_logged(made, user)
    return made


@transaction.atomic
def duplicate(criteria: Criteria, user: Any) -> Criteria:
    name = free_name(_("Copy of %(name)s") % {"name": criteria}, criteria.application.criteria)
    made = _saved_copy(criteria, user, name=name, is_default=False, last_choices={}, suite_sets={})
    groups = {each.pk: _saved_copy(each, user, criteria=made) for each in criteria.sub_groups.all()}
    for task in criteria.tasks.all():
        sub_group = groups.get(task.sub_group_id or 0)
        made_task = _saved_copy(task, user, criteria=made, sub_group=sub_group)
        for metric in task.metrics.all():
            _saved_copy(metric, user, task=made_task)
    return made
