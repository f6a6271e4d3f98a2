"""What a night or a schedule does on Prefect's server before its own work."""

import hashlib
import os
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import httpx
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun, StateType
from prefect.exceptions import ObjectNotFound
from prefect.states import Crashed

from flows.errors import NightError
from tasks.project.layout import Project

_KILLED = "Its process was killed, or its machine went down."
_UNDER_WAY = [StateType.PENDING, StateType.RUNNING, StateType.CANCELLING]


def project_key(project: Project) -> str:
    """Tells the project from any other on a team's server, even from its own clones."""
    place = hashlib.sha256(socket.gethostname().encode() + os.fsencode(project.root))
    name = re.sub(r"[^a-z0-9]+", "-", project.root.name.lower())[:30].strip("-")
    return f"{name or 'project'}-{place.hexdigest()[:8]}"


@contextmanager
def connected() -> Iterator[SyncPrefectClient]:
    """A client of a server that answers, and that lets us in."""
    try:
        address = httpx.URL(os.environ["PREFECT_API_URL"]).copy_with(username=None, password=None)
    except httpx.InvalidURL as error:
        raise NightError(f"PREFECT_API_URL is not an address. {error}") from None
    with get_client(sync_client=True) as client:
        try:
            client.read_flow_runs(limit=1)
        except (httpx.HTTPError, ValueError) as error:
            raise NightError(_why_unusable(str(address), error)) from None
        yield client


def _why_unusable(address: str, error: Exception) -> str:
    if isinstance(error, httpx.TransportError):
        return (
            f"No Prefect server answers at {address} ({error}). "
            "Start it, or unset PREFECT_API_URL to use an embedded one."
        )
    if isinstance(error, httpx.HTTPStatusError) and error.response.status_code in (401, 403):
        return (
            f"The Prefect server at {address} does not let us in. "
            "Set PREFECT_API_AUTH_STRING, or PREFECT_API_KEY for Prefect Cloud."
        )
    return f"{address} does not answer as Prefect's API does. Its address usually ends in /api."


def close_abandoned(client: SyncPrefectClient, **among: object) -> None:
    """Prefect shows a flow run as running for ever if it was killed with its supervisor.

    The caller holds the lock that the flow runs which match this filter would hold.
    """
    chosen = FlowRunFilter.model_validate({**among, "state": {"type": {"any_": _UNDER_WAY}}})
    for run in client.read_flow_runs(flow_run_filter=chosen):
        for abandoned in (run, *_caller(client, run)):
            client.set_flow_run_state(abandoned.id, Crashed(message=_KILLED), force=True)


def _caller(client: SyncPrefectClient, run: FlowRun) -> list[FlowRun]:
    """The flow run whose process this one ran in, if that still counts as under way."""
    if not run.parent_task_run_id or run.deployment_id:
        return []
    try:
        caller_id = client.read_task_run(run.parent_task_run_id).flow_run_id
        callers = [client.read_flow_run(caller_id)] if caller_id else []
    except ObjectNotFound:
        return []
    return [caller for caller in callers if caller.state_type in _UNDER_WAY]
