"""What a run's calls cost."""

from decimal import Decimal

from runs.models import Call, RunVersion
from runs.spending import token_sums


def version_cost(version: RunVersion) -> Decimal | None:
    """The cost of the version's own calls, or None if any of it is unknown."""
    answered = Call.objects.filter(fetch__version=version, model=None).exclude(outcome="failed")
    if not answered.exists() or answered.filter(input_tokens=None).exists():
        return None
    return version.prices.cost(token_sums(answered))
