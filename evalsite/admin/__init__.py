import django.contrib.auth.admin
import django_q.admin  # noqa: F401  (both register on import, which must come first)
from django.contrib import admin
from django.contrib.auth.models import Group
from django_q.models import Failure, OrmQ, Schedule, Success

# The roles are fixed. Jobs keep their state in our own tables, and a schedule runs any function.
admin.site.unregister([Group, Failure, OrmQ, Schedule, Success])
