from django.dispatch import Signal

# Sent with `revision`, inside the transaction that stores it, once for each revision.
revision_ready = Signal()
