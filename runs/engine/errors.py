"""What a row, a case or a pause says of an exception."""

import logging

from django.utils.translation import gettext as _

from catalog.clients.errors import CallError
from catalog.metrics import ScoreError

logger = logging.getLogger(__name__)


def error_message(error: Exception) -> str:
    if isinstance(error, ScoreError | CallError):
        return str(error)
    logger.error("A row failed unexpectedly", exc_info=error)
    message = _("An unexpected error occurred (%(type)s). The worker's log has the details.")
    return message % {"type": type(error).__name__}
