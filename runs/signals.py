from django.dispatch import Signal

# Sent with `run`, inside the transaction that completes it, each time that it completes.
run_completed = Signal()

# Sent with `run`, inside the transaction that pauses it.
run_paused = Signal()
