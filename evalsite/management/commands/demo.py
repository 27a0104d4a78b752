import logging
from argparse import ArgumentParser
from functools import partial
from typing import Any

from django.core.management import CommandError
from django.urls import reverse

from catalog.models import Job
from catalog.suite import SuiteError
from evalsite import startup
from evalsite.demo import service, site
from evalsite.gate.waiting import Watch
from evalsite.management.base import PlainCommand
from evalsite.processes import web
from evalsite.processes.cluster import Cluster
from evalsite.processes.supervisor import Supervisor
from reports.result import verdict_sentences

SITE_PORT = 8000
SERVICE_PORT = 8901


class Command(PlainCommand):
    help = "Evaluate a made-up bank's assistant, and serve the report."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, help=f"{SITE_PORT}, or any free one, by default")

    def handle(self, *args: Any, port: int | None, **options: Any) -> None:
        logging.disable(logging.INFO)
        listener = web.listen_near(SITE_PORT) if port is None else web.listen("127.0.0.1", port)
        bank = web.listen_near(SERVICE_PORT)
        startup.migrate_if_needed()
        try:
            run = site.start_demo_run(web.address(bank))
        except SuiteError as error:
            raise CommandError(str(error), returncode=2) from None
        password, watch = site.new_password(), Watch(run)
        servers = (web.server(listener), partial(service.serve, bank))
        with Supervisor(Cluster(list(Job.Lane)), servers) as supervisor:
            self.stderr.write("Evaluating the demo's assistant…", style_func=str)
            supervisor.run(until=watch.has_ended)
            watch.show(is_last=True)
            lines = [
                *verdict_sentences(run).values(),
                "",
                f"Report:   {web.address(listener)}{reverse('reports:summary', args=[run.pk])}",
                f"Username: {site.USERNAME}",
                f"Password: {password}",
                "Ctrl-C stops the site.",
            ]
            self.stdout.write("\n".join(lines))
            self.stdout.flush()
            supervisor.run()
