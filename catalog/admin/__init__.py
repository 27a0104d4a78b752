from catalog.admin import (  # noqa: F401
    applications,
    benchmarks,
    changes,
    criteria,
    evaluation_models,
    output_files,
    versions,
)
