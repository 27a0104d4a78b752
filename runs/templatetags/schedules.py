from typing import Any

from django import template

from catalog.models import Criteria
from runs import schedules
from runs.models import Delivery, Run, RunSchedule

register = template.Library()


@register.inclusion_tag("admin/runs/schedule_notes.html")
def schedule_notes(criteria: Criteria) -> dict[str, Any]:
    """When it runs next, and whatever is amiss."""
    if not (schedule := RunSchedule.objects.filter(criteria=criteria, is_on=True).first()):
        return {}
    blocking = schedules.blocking_run(schedule)
    deliveries = Delivery.objects.filter(firing__schedule=schedule)
    return {
        "schedule": schedule,
        "next_due": schedules.next_due(schedule),
        "paused": blocking if blocking and blocking.state == Run.State.PAUSED else None,
        "last": schedule.firings.first(),
        "delivery": deliveries.last() if schedule.encrypted_webhook else None,
    }
