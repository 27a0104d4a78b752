"""The Criteria tree, and the pages of its sub groups, tasks and metrics."""

from catalog.admin.criteria import criteria, metrics, sub_groups, tasks

__all__ = ["criteria", "metrics", "sub_groups", "tasks"]
