from catalog.admin import (  # noqa: F401
    applications,
    changes,
    criteria,
    evaluation_models,
    output_files,
    versions,
)
from catalog.admin.benchmarks import sets  # noqa: F401
