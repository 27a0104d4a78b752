"""The sample template: a file to fill in, in the user's language."""

from django.utils.translation import gettext as _

from catalog import keys


def sample_table() -> tuple[list[str], list[list[str]]]:
    return [keys.ID, keys.QUERY, keys.EXPECTED_RESPONSE, _("category")], [
        ["1", _("When are you open?"), _("On weekdays from 9 to 6."), _("Opening hours")],
        ["2", _("How long does delivery take?"), _("Two to three working days."), _("Delivery")],
        ["3", _("Can I return an item?"), _("Yes, within 14 days of delivery."), _("Returns")],
    ]
