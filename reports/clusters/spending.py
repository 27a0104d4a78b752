"""What clusters may still spend of a run's cap."""

import sys
from decimal import Decimal

from catalog.direct_calls import Charge
from catalog.models import EvaluationModel, PaidCall
from catalog.prices import Tokens
from runs.models import Run
from runs.spending import known_spending


def charge_to(run: Run) -> Charge:
    return Charge(PaidCall.Purpose.CLUSTER_NAMING, run.application_name, run.pk)


def _spent_on_clusters(run: Run) -> Decimal:
    spent = Decimal(0)
    for call in PaidCall.objects.filter(run_id=run.pk):
        tokens = Tokens(call.input_tokens or 0, call.output_tokens or 0, call.cached_tokens or 0)
        # An embedding model may have no output price.
        spent += call.prices._replace(output=call.output_price or Decimal(0)).cost(tokens) or 0
    return spent


def affordable_calls(run: Run, model: EvaluationModel, most_tokens: Tokens) -> int:
    """How many calls of that size fit under the cap. None do at an unknown price."""
    cost = model.prices.cost(most_tokens)
    if run.spending_cap is None or cost == 0:
        return sys.maxsize
    if cost is None:
        return 0
    return max(0, int((run.spending_cap - known_spending(run) - _spent_on_clusters(run)) / cost))


def most_tokens_in(text: str) -> int:
    """No token is shorter than a byte."""
    return len(text.encode())
