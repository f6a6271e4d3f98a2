"""Connects to a Prefect server, and marks flow runs whose process was killed as crashed."""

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
from prefect.deployments.runner import DeploymentApplyError
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run
from prefect.states import Crashed

from flows.errors import NightError
from tasks.project.layout import Project

_KILLED = "Its process was killed, or its machine went down."
_ACTIVE = [StateType.PENDING, StateType.RUNNING, StateType.CANCELLING]


def project_key(project: Project) -> str:
    """A name that is unique on a shared server, even among clones of the project."""
    place = hashlib.sha256(socket.gethostname().encode() + os.fsencode(project.root))
    name = re.sub(r"[^a-z0-9]+", "-", project.root.name.lower())[:30].strip("-")
    return f"{name or 'project'}-{place.hexdigest()[:8]}"


@contextmanager
def connected() -> Iterator[SyncPrefectClient]:
    """A Prefect client. Raises NightError if the server is unreachable or refuses a request."""
    try:
        address = httpx.URL(os.environ["PREFECT_API_URL"]).copy_with(username=None, password=None)
    except httpx.InvalidURL as error:
        raise NightError(f"PREFECT_API_URL is not an address. {error}") from None
    with get_client(sync_client=True) as client:
        try:
            client.read_flow_runs(limit=1)
        except (httpx.HTTPError, ValueError) as error:
            raise NightError(_why_unusable(str(address), error)) from None
        try:
            yield client
        except (httpx.HTTPError, DeploymentApplyError) as error:
            raise NightError(f"A request to the Prefect server failed: {error}") from None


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


def close_abandoned(client: SyncPrefectClient, **filters: object) -> None:
    """Mark the active flow runs that match the filter as crashed, with their parents and subflows.

    Prefect would show them as running for ever. The caller holds the lock that they would hold,
    which proves that they are dead.
    """
    for run in _active_runs(client, **filters):
        _close(client, _parent(client, run) or run)


def _active_runs(client: SyncPrefectClient, **filters: object) -> list[FlowRun]:
    chosen = FlowRunFilter.model_validate({**filters, "state": {"type": {"any_": _ACTIVE}}})
    return client.read_flow_runs(flow_run_filter=chosen)


def _close(client: SyncPrefectClient, run: FlowRun) -> None:
    for subflow in _active_runs(client, parent_flow_run_id={"any_": [run.id]}):
        _close(client, subflow)
    client.set_flow_run_state(run.id, Crashed(message=_KILLED), force=True)


def _parent(client: SyncPrefectClient, run: FlowRun) -> FlowRun | None:
    """The parent flow run in the same process, if Prefect still shows that as active too."""
    if not run.parent_task_run_id or run.deployment_id:
        return None
    try:
        parent_id = client.read_task_run(run.parent_task_run_id).flow_run_id
    except ObjectNotFound:
        return None
    # A parent that is being retried is the current flow run, and is alive.
    if not parent_id or str(parent_id) == flow_run.id:
        return None
    return next(iter(_active_runs(client, id={"any_": [parent_id]})), None)
