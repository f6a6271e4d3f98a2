"""Real Prefect servers on loopback."""

import shutil
import time
from contextlib import ExitStack

import httpx
import pytest

from flows.environment import NO_TELEMETRY, ScheduleServerFiles
from flows.server import schedule_server


class PrefectApi:
    """A running server, as a test sees it."""

    def __init__(self, port, password):
        self.port = port
        self.url = f"http://127.0.0.1:{port}/api"
        self.password = password

    @classmethod
    def of(cls, project):
        """The server of the project's `schedule`."""
        files = ScheduleServerFiles.under(project.home / "prefect")
        return cls(files.port(), files.password())

    @property
    def environment(self):
        """For a command that is to use this server as a team's."""
        address = {"PREFECT_API_URL": self.url, "PREFECT_API_AUTH_STRING": self.password}
        return NO_TELEMETRY | address | {"no_proxy": "127.0.0.1"}

    def call(self, method, path, body=None):
        auth = tuple(self.password.split(":"))
        url = f"{self.url}/{path}"
        with httpx.Client(auth=auth, trust_env=False, timeout=120) as client:
            # A 503 says that SQLite is busy, and Prefect's own clients try again too.
            for _ in range(100):
                if (response := client.request(method, url, json=body)).status_code != 503:
                    break
                time.sleep(0.3)
        return response.raise_for_status().json() if response.content else None

    def all(self, kind, **filters):
        """Such as `all("flow_runs", flows={"name": {"any_": ["nightly"]}})`."""
        return self.call("POST", f"{kind}/filter", filters)


@pytest.fixture(scope="session")
def prefect_api():
    return PrefectApi


@pytest.fixture(scope="session")
def ready_prefect_database(tmp_path_factory):
    """Call it with a server's folder, to spare that server the making of a database."""
    files = ScheduleServerFiles(tmp_path_factory.mktemp("prefect"))
    with schedule_server(files, ui=False) as server:
        server.wait_until_up()

    def copy_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for path in files.folder.glob("prefect.db*"):
            shutil.copy(path, folder)

    return copy_to


@pytest.fixture(scope="module")
def serve_project(ready_prefect_database):
    """Gives a project the server that its `schedule` would, until the module's tests end.

    Commands in that project find it by themselves. Others can be given its `environment`.
    """
    with ExitStack() as servers:

        def serve(project):
            files = ScheduleServerFiles.under(project.home / "prefect")
            ready_prefect_database(files.folder)
            servers.enter_context(schedule_server(files, ui=False)).wait_until_up()
            return PrefectApi.of(project)

        yield serve
