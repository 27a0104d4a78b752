from django.dispatch import Signal

# Sent with `benchmark_set_id`, inside the transaction that changes any of its metadata.
metadata_changed = Signal()
