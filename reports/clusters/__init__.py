"""Grouping a run's questions by type, and its incorrect cases by the judge's reason."""
