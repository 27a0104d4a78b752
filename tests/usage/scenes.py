"""Finished runs whose every token count the tests can work out for themselves."""

from decimal import Decimal
from fractions import Fraction

from aiohttp import web
from django.urls import reverse

from catalog.models.pricing import PRICE_FIELDS, TOKEN_PATH_FIELDS
from tests import factories
from tests.processes import work
from tests.runs.endpoints import service

PATHS = {
    "input_tokens_path": "usage.prompt_tokens",
    "output_tokens_path": "usage.completion_tokens",
    "cached_tokens_path": "usage.prompt_tokens_details.cached_tokens",
}
PRICES = {
    "input_price": Decimal("0.15"),
    "output_price": Decimal("0.600001"),
    "cached_price": Decimal("0.075"),
}
PRICED = PATHS | PRICES


def tokens_of(number):
    """Input, output and cached tokens. Row 7 is far longer than the rest."""
    return 1000 + 37 * number + 50_000 * (number == 7), 100 + number, 11 * number


def openai_usage(number):
    sent, received, cached = tokens_of(number)
    details = {"prompt_tokens_details": {"cached_tokens": cached}}
    return {"usage": {"prompt_tokens": sent, "completion_tokens": received} | details}


def cost_of(numbers, prices=PRICES):
    """In fractions, with none of the product's arithmetic."""
    input_price, output_price, cached_price = (Fraction(prices[name]) for name in PRICE_FIELDS)
    return sum(
        ((sent - cached) * input_price + cached * cached_price + received * output_price) / 10**6
        for sent, received, cached in map(tokens_of, numbers)
    )


def application(extra=openai_usage):
    """Answers wrongly when the number is a multiple of 5. `extra(number)` is added to the reply."""

    async def reply(request, body):
        if "query" not in body:
            return None
        number = int(body["query"].split()[-1])
        answer = f"answer {number}" if number % 5 else "no idea"
        return web.json_response({"answer": answer} | extra(number))

    return service(override=reply)


def criteria_with(server, versions, rows=20, metrics=("exact_match",), **options):
    """`versions` maps each name to its fields."""
    criteria = factories.criteria(**options)
    factories.task(criteria, factories.questions(rows), *metrics)
    for name, fields in versions.items():
        factories.http_version(criteria, f"{server.url}/app", name, **fields)
    return criteria


def finished(criteria, **options):
    run = factories.start(criteria, **options)
    work()
    run.refresh_from_db()
    return run


def settings_data(called, **changes):
    """One step of Usage settings as the browser sends it."""
    fields = [name for name in (*TOKEN_PATH_FIELDS, *PRICE_FIELDS) if hasattr(called, name)]
    values = {name: getattr(called, name) for name in fields} | changes
    prefix = f"{called._meta.model_name}-{called.pk}"
    return {f"{prefix}-{name}": "" if value is None else value for name, value in values.items()}


def save_settings(client, run, called, **changes):
    return client.post(reverse("usage:settings", args=[run.pk]), settings_data(called, **changes))
