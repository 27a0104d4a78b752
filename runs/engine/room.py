"""How many more rows a shift should take: enough to keep its call slots busy, and no more."""

from collections import Counter
from dataclasses import dataclass, field

MAX_ROWS_PER_RUN = 10_000
# So many rows may wait for a slow judge before their fetch holds back.
ROWS_PER_FETCH = 1000


@dataclass
class Room:
    is_empty: bool = True
    is_closed: bool = False
    closed_run_ids: set[int] = field(default_factory=set)
    # Rows held, by run and by fetch, and those not yet fetched, by version.
    in_run: Counter[int] = field(default_factory=Counter)
    in_fetch: Counter[int] = field(default_factory=Counter)
    unfetched: Counter[int] = field(default_factory=Counter)
    # Since the last exchange: rows fetched by version, and rows finished by fetch.
    fetched: Counter[int] = field(default_factory=Counter)
    finished: Counter[int] = field(default_factory=Counter)

    def rows_for(self, run_id: int, version_id: int, fetch_id: int, concurrency: int) -> int:
        if self.is_closed:
            return 0
        return min(
            MAX_ROWS_PER_RUN - self.in_run[run_id],
            max(ROWS_PER_FETCH, 3 * self.finished[fetch_id]) - self.in_fetch[fetch_id],
            2 * max(concurrency, self.fetched[version_id]) - self.unfetched[version_id],
        )

    def fill(self, run_id: int, version_id: int, fetch_id: int, rows: int) -> None:
        self.in_run[run_id] += rows
        self.in_fetch[fetch_id] += rows
        self.unfetched[version_id] += rows
