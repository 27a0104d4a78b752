from django.apps import AppConfig, apps
from django.contrib.admin.apps import SimpleAdminConfig
from django.db.models.signals import post_migrate


class EvalsiteConfig(AppConfig):
    name = "evalsite"

    def ready(self) -> None:
        from evalsite.roles import create_roles

        # Sent once per app; by the time `auth` has its turn, ours have their permissions.
        post_migrate.connect(create_roles, sender=apps.get_app_config("auth"))


class SiteAdminConfig(SimpleAdminConfig):
    """The URLs load the admin's pages, so that a command which shows none starts sooner."""

    default_site = "evalsite.admin_site.EvalsiteAdminSite"
