"""Telling a Slack-compatible webhook how a scheduled run ended."""

import asyncio
from html import escape
from typing import Any

import orjson
from django.conf import settings
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from catalog.background import enqueue
from catalog.clients import http, policy
from catalog.clients.errors import CallError
from catalog.clients.gate import Gate
from catalog.clients.redaction import Redactor
from catalog.models import Job
from catalog.secrets import SecretError
from reports.result import verdict_sentences
from runs.models import Delivery, Firing, Run, RunSchedule

ATTEMPT_SECONDS = 10
# Other jobs wait meanwhile, so a long Retry-After is not sat out.
DELIVERY_SECONDS = 90


def note_end(run: Run, **_signal: Any) -> None:
    """Only the first pause and the first completion of a scheduled run are told."""
    if firing := Firing.objects.filter(run=run).first():
        _queue(firing, Delivery.Event(run.state), run.pause_reason)


def note_refusal(firing: Firing, **_signal: Any) -> None:
    _queue(firing, Delivery.Event.REFUSED)


def _queue(firing: Firing, event: Delivery.Event, pause_reason: str = "") -> None:
    if not firing.schedule.encrypted_webhook:
        return
    delivery, is_new = firing.deliveries.get_or_create(
        event=event, defaults={"pause_reason": pause_reason}
    )
    if is_new:
        delivery.job = enqueue(deliver, delivery.pk, lane=Job.Lane.ANALYSIS, run_id=firing.run_id)
        delivery.save(update_fields=["job"])


def deliver(job: Job, delivery_id: int) -> None:
    waiting = Delivery.objects.filter(pk=delivery_id, delivered_at=None)
    if not (delivery := waiting.select_related("firing__run", "firing__schedule").first()):
        return
    firing, run = delivery.firing, delivery.firing.run
    if not (run or firing.refusal):  # The run has been deleted.
        waiting.delete()
        return
    with translation.override(
        run.language if run else firing.schedule.criteria.application.language
    ):
        lines = _lines(delivery, run) if run else _refusal_lines(firing)
        error = post(firing.schedule, lines, policy.MAX_TRIES)
    waiting.update(error=error, delivered_at=None if error else timezone.now())


def _link(schedule: RunSchedule, name: str, pk: int) -> str:
    return (settings.SITE_URL or schedule.site_url) + reverse(name, args=[pk])


def _refusal_lines(firing: Firing) -> list[str]:
    criteria = firing.schedule.criteria
    return [
        f"{criteria.application} › {criteria}",
        _("The scheduled run did not start: %(reason)s") % {"reason": firing.refusal},
        _link(firing.schedule, "admin:runs_runschedule_edit", criteria.pk),
    ]


def _lines(delivery: Delivery, run: Run) -> list[str]:
    if delivery.event == Delivery.Event.PAUSED:
        paused = _("The run has paused, and holds up the schedule: %(reason)s")
        news = [paused % {"reason": delivery.pause_reason}]
    else:
        news = list(verdict_sentences(run).values())
    link = _link(delivery.firing.schedule, "reports:summary", run.pk)
    return [f"{run.application_name} › {run.criteria_name}: {run.name}", *news, link]


def slack_text(line: str) -> str:
    """Slack reads mentions and links between < and >; Mattermost reads a bare @name too."""
    return escape(" ".join(line.split()), quote=False).replace("@", "@\N{ZERO WIDTH SPACE}")


def post(schedule: RunSchedule, lines: list[str], tries: int) -> str:
    """Why the message did not arrive, or nothing if it did."""
    body = orjson.dumps({"text": "\n".join(map(slack_text, lines)), "mrkdwn": False})
    try:
        if not (url := schedule.webhook):
            return _("The schedule has no webhook.")
        asyncio.run(_send(url, body, tries))
    except (CallError, SecretError) as error:
        return str(error)
    except TimeoutError:
        return _("The webhook kept asking to be called later.")
    return ""


async def _send(address: str, body: bytes, tries: int) -> None:
    url = http.parse_url(address)
    request = http.Request("POST", url, {"Content-Type": "application/json"}, body)
    # An error page often repeats the path, any part of which may be the secret.
    redactor = Redactor([address, *url.parts, *url.raw_parts, *url.query.values()])
    async with http.open_session() as session, asyncio.timeout(DELIVERY_SECONDS):
        await policy.call(
            lambda: http.fetch(session, request, ATTEMPT_SECONDS, redactor), Gate(1), None, tries
        )
