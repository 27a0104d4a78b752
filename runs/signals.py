from django.dispatch import Signal

# Sent with `run`, inside the transaction that completes it, each time that it completes.
run_completed = Signal()

# Sent with `run`, inside the transaction that pauses it.
run_paused = Signal()

# Sent with `firing`, when a schedule starts no run and for another reason than the time before.
start_refused = Signal()
