"""Reading a version's tokens again from its stored replies. Nothing is called."""

from collections.abc import Callable

import orjson
from django.db import connection, transaction
from django.db.models import Sum

from runs.models import Call, Fetch, Run
from usage.models import Recount
from usage.rows import answered_calls
from usage.stamps import output_count, recounts_of

ROWS_PER_STEP = 2000
REPLIES_IN_MEMORY = 50


def finish(run: Run, on_progress: Callable[[float], None] = lambda share: None) -> None:
    """Each step stores its tokens with how far it came, so a crash loses one step at most."""
    waiting = recounts_of(run)
    total = _rows_in(run)
    while recount := waiting.select_related("version").order_by("pk").first():
        _step(recount)
        done = waiting.aggregate(rows=Sum("rows_done", default=0))["rows"]
        on_progress(max(0, min(1, 1 - (_rows_in(run) - done) / max(total, 1))))


def _rows_in(run: Run) -> int:
    return output_count(run.fetches.filter(version__in=recounts_of(run).values("version")))


def _step(recount: Recount) -> None:
    # Matches nothing once the paths are changed again, or another worker has taken this step.
    as_read = Recount.objects.filter(
        pk=recount.pk, fetch_id=recount.fetch_id, after_row_id=recount.after_row_id
    )
    calls = answered_calls(fetch=recount.fetch_id, row__gt=recount.after_row_id)
    row_ids = list(calls.order_by("row_id").values_list("row", flat=True)[:ROWS_PER_STEP])
    if not row_ids:
        later = Fetch.objects.filter(version=recount.version, pk__gt=recount.fetch_id)
        if fetch := later.first():
            as_read.update(fetch_id=fetch.pk, after_row_id=0)
        else:
            as_read.delete()
        return
    paths = recount.version.token_paths
    replies = calls.filter(row__lte=row_ids[-1]).values_list("pk", "reply", "streamed")
    counts = [
        (*(paths.read(orjson.loads(reply), streamed) or (None, None, None)), pk)
        for pk, reply, streamed in replies.iterator(REPLIES_IN_MEMORY)
    ]
    with transaction.atomic(), connection.cursor() as cursor:
        if as_read.update(after_row_id=row_ids[-1], rows_done=recount.rows_done + len({*row_ids})):
            cursor.executemany(
                f"UPDATE {Call._meta.db_table}"
                " SET input_tokens = %s, output_tokens = %s, cached_tokens = %s WHERE id = %s",
                counts,
            )
