"""Which night runs when several are due: the newest. The others are recorded as skipped."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun, State, StateType
from prefect.states import Cancelled

from tasks.nights.history import record_unrun_night
from tasks.project.layout import Project

# Each costs a snapshot, and a schedule of minutes may have been off for months.
MOST_SKIPS_RECORDED = 50


def skipped(reason: str) -> State[Any]:
    return Cancelled(name="Skipped", message=reason)


def due_at(run: FlowRun) -> datetime:
    return run.expected_start_time or datetime.now(UTC)


def record_skipped(
    project: Project, due_times: Iterable[datetime], why: Callable[[datetime], str]
) -> None:
    ordered = sorted(set(due_times))
    untold = max(0, len(ordered) - MOST_SKIPS_RECORDED)
    for place, due in enumerate(ordered[untold:]):
        more = (
            f" Nights skipped before it, with no row: {untold:,}." if untold and not place else ""
        )
        night_id = f"due-{due.astimezone(UTC):%Y%m%dT%H%M%SZ}"
        record_unrun_night(project, night_id, due, "skipped", why(due) + more)


def runs_due_between(
    client: SyncPrefectClient, deployment_id: UUID, first: datetime, last: datetime
) -> list[FlowRun]:
    chosen = {
        "deployment_id": {"any_": [deployment_id]},
        "expected_start_time": {"after_": first, "before_": last},
    }
    return client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(chosen))


def is_overtaken(client: SyncPrefectClient, run: FlowRun) -> bool:
    """Whether a newer night of its deployment is due. A run that is retried by hand never is."""
    if not run.deployment_id or run.run_count > 1:
        return False
    just_after = due_at(run) + timedelta(microseconds=1)
    newer = runs_due_between(client, run.deployment_id, just_after, datetime.now(UTC))
    return any(it.state_type != StateType.CANCELLED for it in newer)
