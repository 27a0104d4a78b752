"""What a run's calls have cost so far, for its spending cap."""

from decimal import Decimal

from django.db.models import QuerySet, Sum

from catalog.prices import Tokens
from runs.models import Call, Run


def token_sums(calls: QuerySet[Call]) -> Tokens:
    sums = {kind: Sum(f"{kind}_tokens", default=0) for kind in Tokens._fields}
    return Tokens(**{kind: int(total) for kind, total in calls.aggregate(**sums).items()})


def known_spending(run: Run) -> Decimal:
    calls = Call.objects.filter(fetch__run=run)
    costs = [
        version.prices.cost(token_sums(calls.filter(fetch__version=version, model=None)))
        for version in run.versions.all()
    ]
    costs += [
        model.prices.cost(token_sums(calls.filter(model=model))) for model in run.models.all()
    ]
    return sum(filter(None, costs), Decimal(0))
