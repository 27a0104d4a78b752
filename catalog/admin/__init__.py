from catalog.admin import (  # noqa: F401  # noqa: F401
    applications,
    benchmarks,
    changes,
    evaluation_models,
    output_files,
    versions,
)
