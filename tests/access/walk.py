"""Requests that each start from the same database, and say what they changed in it."""

from contextlib import contextmanager
from datetime import timedelta
from typing import NamedTuple

from django.db import connection, transaction
from django.test import Client
from django.utils import timezone

from catalog.models import ApiToken
from evalsite import roles
from tests import factories
from tests.access.routes import Route

ROLES = {
    "no role": [],
    "reviewer": [roles.REVIEWER],
    "operator": [roles.OPERATOR],
    "pricing administrator": [roles.PRICING_ADMINISTRATOR],
    "superuser": [],
}


class Attempt(NamedTuple):
    route: Route
    who: str
    method: str
    status: int
    location: str
    changed_tables: set

    @property
    def is_refused(self):
        if self.route.name == "api:catch_all":
            return self.status == 404
        if self.method == "OPTIONS" and self.route.name.endswith("logout"):
            return not self.changed_tables  # Django answers with the allowed methods alone.
        is_sent_to_log_in = "/login/?next=" in self.location and self.route.name != "admin:login"
        return is_sent_to_log_in or self.status in (401, 403, 405)

    def __str__(self):
        changed = ", ".join(sorted(self.changed_tables))
        return f"{self.who}: {self.method} /{self.route.pattern} gave {self.status} {changed}"


def client_of(who, **options):
    client = Client(raise_request_exception=False, **options)
    client.token = None
    if who != "anonymous":
        name = f"사용자{list(ROLES).index(who)}"
        client.user = factories.user(*ROLES[who], username=name, is_superuser=who == "superuser")
        client.force_login(client.user)
        client.token = ApiToken.objects.issue(client.user, "시험")
        ApiToken.objects.update(last_used_at=timezone.now() + timedelta(hours=1))
    return client


def content_of(response):
    return b"".join(response.streaming_content) if response.streaming else response.content


def table_contents():
    with connection.cursor() as cursor:
        contents = {}
        for table in connection.introspection.table_names(cursor):
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            rows = (
                [bytes(cell) if isinstance(cell, memoryview) else cell for cell in row]
                for row in cursor.fetchall()
            )
            contents[table] = sorted(map(repr, rows))
    return contents


@contextmanager
def undone(before):
    """Gives a set that ends up with the tables that differ from `before`."""
    changed, verbs = set(), set()

    def note(execute, sql, *arguments):
        verbs.add(sql.split()[0].upper())
        return execute(sql, *arguments)

    with transaction.atomic():
        with connection.execute_wrapper(note):
            yield changed
        if verbs - {"SELECT", "SAVEPOINT", "RELEASE", "ROLLBACK"}:
            changed |= {name for name, rows in table_contents().items() if rows != before[name]}
        transaction.set_rollback(True)
