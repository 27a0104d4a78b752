from typing import Any

from evalsite import startup
from evalsite.management.base import PlainCommand
from evalsite.processes.cluster import LANES_WITHOUT_FILES, Cluster
from evalsite.processes.supervisor import Supervisor


class Command(PlainCommand):
    help = "Run workers only, as on a further machine."

    def handle(self, *args: Any, **options: Any) -> None:
        startup.require_migrated()
        startup.require_the_sites_key()
        with Supervisor(Cluster(LANES_WITHOUT_FILES)) as supervisor:
            self.stdout.write("The workers are running.")
            self.stdout.flush()
            supervisor.run()
