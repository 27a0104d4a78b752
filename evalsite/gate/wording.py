"""What the files for a CI system say about one metric."""

from django.utils.translation import gettext as _

from reports import figures
from reports.models import MetricResult


def metric_summary(result: MetricResult) -> str:
    limit = result.metric.max_failure_rate
    counts = {
        "rate": figures.percent(result.counts.failure_rate, limit),
        "incorrect": result.incorrect,
        "scored": result.scored,
        "limit": f"{figures.limit(limit)}%",
        "errors": result.errors,
    }
    if not result.scored:
        return _("No case was scored. Errors: %(errors)s.") % counts
    rate = _(
        "Failure rate %(rate)s (%(incorrect)s/%(scored)s), permitted %(limit)s. Errors: %(errors)s."
    )
    if not result.misses_minimum:
        return rate % counts
    minimum = result.metric.min_value
    values = {"value": figures.score(result.set_value, minimum), "minimum": figures.limit(minimum)}
    below = _("Its value %(value)s is below the minimum %(minimum)s.") % values
    return f"{below} {rate % counts}"
