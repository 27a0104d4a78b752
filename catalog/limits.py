"""Dividing an endpoint's concurrency and rate among the processes that call it."""

from collections.abc import Collection
from dataclasses import dataclass

from catalog.models import Endpoint, EndpointLoad

# Starts are booked this far ahead, which is longer than the time between two requests for more.
HORIZON_SECONDS = 0.5
# Slots that do not divide evenly change hands this often, so that nobody starves.
TURN_SECONDS = 2


@dataclass(frozen=True)
class Demand:
    wanted: int
    # Slots that it may be using until it learns of its new share.
    holding: int
    starts_wanted: int
    seconds_since_success: float


@dataclass(frozen=True)
class Share:
    slots: int
    # In seconds from now; None without a rate limit.
    starts: list[float] | None
    seconds_since_success: float


def fair_shares(limit: int, wants: dict[str, int], turn: int) -> dict[str, int]:
    """Equal shares, except that what one does not want goes to the others."""
    holders = sorted(wants)
    holders = holders[turn % len(holders) :] + holders[: turn % len(holders)]
    shares = {}
    for served, holder in enumerate(sorted(holders, key=lambda each: min(wants[each], limit))):
        shares[holder] = min(wants[holder], limit // (len(holders) - served))
        limit -= shares[holder]
    return shares


def share_out(
    endpoint: Endpoint, holder: str, demand: Demand, alive: Collection[str], now: float
) -> Share:
    """Called inside a transaction, with the database's time."""
    load, _created = EndpointLoad.objects.select_for_update().get_or_create(key=endpoint.load_key)
    others = {key: each for key, each in load.shares.items() if key in alive and key != holder}
    wants = {key: each["wanted"] for key, each in others.items()} | {holder: demand.wanted}
    fair = fair_shares(endpoint.concurrency, wants, int(now / TURN_SECONDS))[holder]
    free = endpoint.concurrency - sum(each["holding"] for each in others.values())
    slots = max(0, min(fair, free))
    mine = {"wanted": demand.wanted, "holding": max(slots, demand.holding)}
    load.shares = others | ({holder: mine} if any(mine.values()) else {})
    load.last_success = max(load.last_success, now - demand.seconds_since_success)
    starts = None
    if endpoint.rate_limit:
        starts = _book_starts(load, 60 / endpoint.rate_limit, slots and demand.starts_wanted, now)
    load.save(force_update=True)
    return Share(slots, starts, now - load.last_success)


def _book_starts(load: EndpointLoad, gap: float, wanted: int, now: float) -> list[float]:
    starts: list[float] = []
    while len(starts) < wanted and load.next_start < now + HORIZON_SECONDS:
        start = max(load.next_start, now)
        starts.append(start - now)
        load.next_start = start + gap
    return starts
