from importlib import import_module

from django.contrib import admin
from django.contrib.auth.models import Group
from django_q.models import Failure, OrmQ, Schedule, Success

for module in (
    "django_q.admin",
    "evalsite.admin.api_tokens",
    "evalsite.admin.schedules",
    "evalsite.admin.users",
):
    import_module(module)

# The roles are fixed. Jobs keep their state in our own tables, and a schedule runs any function.
admin.site.unregister([Group, Failure, OrmQ, Schedule, Success])
