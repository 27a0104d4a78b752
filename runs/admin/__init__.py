from runs.admin import quick, run, workers  # noqa: F401  (they register on import)
