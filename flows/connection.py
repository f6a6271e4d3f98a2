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
from prefect.runtime import flow_run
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
    for run in _under_way(client, **among):
        _close(client, _caller(client, run) or run)


def _under_way(client: SyncPrefectClient, **among: object) -> list[FlowRun]:
    chosen = FlowRunFilter.model_validate({**among, "state": {"type": {"any_": _UNDER_WAY}}})
    return client.read_flow_runs(flow_run_filter=chosen)


def _close(client: SyncPrefectClient, run: FlowRun) -> None:
    for subflow in _under_way(client, parent_flow_run_id={"any_": [run.id]}):
        _close(client, subflow)
    client.set_flow_run_state(run.id, Crashed(message=_KILLED), force=True)


def _caller(client: SyncPrefectClient, run: FlowRun) -> FlowRun | None:
    """The flow run whose process this one ran in, if that was abandoned too."""
    if not run.parent_task_run_id or run.deployment_id:
        return None
    try:
        caller_id = client.read_task_run(run.parent_task_run_id).flow_run_id
    except ObjectNotFound:
        return None
    # If it is being retried, it is the one that asks.
    if not caller_id or str(caller_id) == flow_run.id:
        return None
    return next(iter(_under_way(client, id={"any_": [caller_id]})), None)
