from django.apps import AppConfig, apps
from django.contrib.admin.apps import AdminConfig
from django.db.models.signals import post_migrate


class EvalsiteConfig(AppConfig):
    name = "evalsite"

    def ready(self) -> None:
        from evalsite.roles import create_roles

        # Sent once per app; by the time `auth` has its turn, ours have their permissions.
        post_migrate.connect(create_roles, sender=apps.get_app_config("auth"))


class SiteAdminConfig(AdminConfig):
    default_site = "evalsite.admin_site.EvalsiteAdminSite"
