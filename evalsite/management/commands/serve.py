from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.core.management import BaseCommand

from catalog.models import Job
from evalsite import startup
from evalsite.processes import web
from evalsite.processes.cluster import Cluster
from evalsite.processes.supervisor import Supervisor


class Command(BaseCommand):
    help = "Migrate, then run the web server and the workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 serves other machines")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        listener = web.listen(host, port)
        startup.migrate_if_needed()
        startup.require_the_sites_key()
        if not User.objects.exists():
            self.stdout.write("Nobody can log in yet. Run: evalsite createsuperuser")
        with Supervisor(Cluster(list(Job.Lane)), [web.server(listener)]) as supervisor:
            self.stdout.write(f"Evalsite is at {web.address(listener)}/")
            self.stdout.flush()
            supervisor.run()
