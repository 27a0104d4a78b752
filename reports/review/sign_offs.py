"""Approving or rejecting a version on one revision."""

from django.db import transaction
from django.utils.translation import gettext as _

from reports.models import Report, Revision, SignOff
from runs.models import RunVersion


class SignOffError(Exception):
    """Its message is for the user."""


@transaction.atomic
def sign_off(
    revision: Revision, version: RunVersion, signed_by: str, decision: str, comment: str
) -> None:
    # Locked, so that no new revision becomes the latest between this check and the insert.
    if not Report.objects.select_for_update().filter(pk=revision.report_id, latest=revision):
        raise SignOffError(
            _("A newer revision replaced the one you read. Read the new one, and sign off there.")
        )
    earlier = SignOff.objects.filter(revision=revision, version=version)
    entry = {"signed_by": signed_by, "decision": decision, "comment": comment}
    # A double click is one sign-off.
    if earlier.values(*entry).last() != entry:
        SignOff.objects.create(revision=revision, version=version, **entry)
