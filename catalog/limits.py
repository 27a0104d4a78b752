"""Dividing an endpoint's concurrency and rate among the processes that call it."""

from collections.abc import Collection
from dataclasses import dataclass
from time import monotonic

from django.conf import settings
from django.db import transaction
from django.db.models.functions import Now

from catalog.clients.gate import Gate
from catalog.models import Endpoint, EndpointLoad

# Starts are booked this far ahead, which is longer than the time between two requests for more.
HORIZON_SECONDS = 0.5
# Slots that do not divide evenly change hands this often, so that nobody starves.
TURN_SECONDS = 2
# A holder asks for its share this often.
EXCHANGE_SECONDS = 0.2
# No call starts this long after the last exchange, which bounds what a crash can lose.
GRANT_SECONDS = 0.8


@dataclass(frozen=True)
class Demand:
    wanted: int
    # Slots that it may be using until it learns of its new share.
    holding: int
    starts_wanted: int
    seconds_since_success: float

    @classmethod
    def at(cls, gate: Gate, coming: int = 0) -> "Demand":
        """`coming` more calls will reach the gate before the next exchange."""
        queued = gate.waiting + coming
        holding, silence = max(gate.slots, gate.in_flight), monotonic() - gate.own_last_success
        return cls(gate.in_flight + queued, holding, queued - gate.unused_starts, silence)


@dataclass(frozen=True)
class Share:
    slots: int
    # These are on this process's monotonic clock. None without a rate limit.
    starts: list[float] | None
    last_success: float

    def grant_to(self, gate: Gate) -> None:
        gate.last_success_elsewhere = self.last_success
        gate.grant(self.slots, self.starts, monotonic() + GRANT_SECONDS)


def fair_shares(limit: int, wants: dict[str, int], turn: int) -> dict[str, int]:
    """Equal shares, except that what one does not want goes to the others."""
    holders = sorted(wants)
    holders = holders[turn % len(holders) :] + holders[: turn % len(holders)]
    shares = {}
    for served, holder in enumerate(sorted(holders, key=lambda each: min(wants[each], limit))):
        shares[holder] = min(wants[holder], limit // (len(holders) - served))
        limit -= shares[holder]
    return shares


def share_out(endpoint: Endpoint, holder: str, demand: Demand) -> Share:
    """Called inside a transaction. A holder that falls silent loses its share with its lease."""
    locked = EndpointLoad.objects.select_for_update().annotate(now=Now())
    if not (load := locked.filter(key=endpoint.load_key).first()):
        EndpointLoad.objects.get_or_create(key=endpoint.load_key)
        load = locked.get(key=endpoint.load_key)
    now, clock = load.now.timestamp(), monotonic()
    others = {
        key: each
        for key, each in load.shares.items()
        if key != holder and now - each["seen"] < settings.LEASE_SECONDS
    }
    wants = {key: each["wanted"] for key, each in others.items()} | {holder: demand.wanted}
    fair = fair_shares(endpoint.concurrency, wants, int(now / TURN_SECONDS))[holder]
    free = endpoint.concurrency - sum(each["holding"] for each in others.values())
    slots = max(0, min(fair, free))
    mine = {"wanted": demand.wanted, "holding": max(slots, demand.holding)}
    load.shares = others | ({holder: mine | {"seen": now}} if any(mine.values()) else {})
    load.last_success = max(load.last_success, now - demand.seconds_since_success)
    starts = None
    if endpoint.rate_limit:
        booked = _book_starts(load, 60 / endpoint.rate_limit, slots and demand.starts_wanted, now)
        starts = [clock + wait for wait in booked]
    load.save(force_update=True)
    return Share(slots, starts, clock - (now - load.last_success))


@transaction.atomic
def hand_back(holders: Collection[str]) -> None:
    for load in EndpointLoad.objects.select_for_update().order_by("key"):
        if not load.shares.keys().isdisjoint(holders):
            load.shares = {key: each for key, each in load.shares.items() if key not in holders}
            load.save(update_fields=["shares"])


def _book_starts(load: EndpointLoad, gap: float, wanted: int, now: float) -> list[float]:
    starts: list[float] = []
    while len(starts) < wanted and load.next_start < now + HORIZON_SECONDS:
        start = max(load.next_start, now)
        starts.append(start - now)
        load.next_start = start + gap
    return starts
