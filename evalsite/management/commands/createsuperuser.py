from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from evalsite import startup


class Command(createsuperuser.Command):
    help = "Create a superuser, and the database too if this is a new site."

    def execute(self, *args: Any, **options: Any) -> Any:
        startup.set_up_if_new()
        # The site sends no e-mail, so it asks for no address.
        return super().execute(*args, **options | {"email": options["email"] or ""})
