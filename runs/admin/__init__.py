from runs.admin import run, workers  # noqa: F401  (they register on import)
