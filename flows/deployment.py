"""The flow of a scheduled night, and its deployment. Of several due nights, the newest runs."""

import os
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from uuid import UUID

from prefect import Flow, State, flow, get_client, get_run_logger, runtime, serve, states
from prefect.client.schemas import FlowRun, filters, sorting
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.schedules import Cron

from flows.connection import close_abandoned
from flows.errors import AnotherNightError, NightError
from tasks.nights.history import record_unrun_night
from tasks.nights.schedule import Schedule, ScheduleState, read_schedule_state, write_schedule_state
from tasks.project.cron import either_day
from tasks.project.layout import Project

# Recording one publishes a snapshot, and a schedule that fires every minute may be months behind.
_MOST_SKIPS_RECORDED = 50
_SUPERSEDED = "A newer night came due before this one could start."
_SCHEDULER_VARIABLE = "REMEASURE_SCHEDULER_PID"


def deployable(run_night: Callable[[Project, str | None], bool]) -> Flow[..., State[None]]:
    """Make a flow of `run_night`, which takes a budget and returns False if it was stopped."""

    # The night's file lock prevents overlap. A killed night would keep a concurrency limit's slot.
    def run_when_free(project: Project, budget: str | None) -> State[None]:
        while not _is_superseded():
            try:
                finished = run_night(project, budget)
                return states.Completed() if finished else states.Cancelled(name="Stopped")
            except AnotherNightError:
                get_run_logger().info("Another night is running. This one waits for it.")
                time.sleep(10)
        _record_skipped(project, runtime.flow_run.scheduled_start_time)
        return states.Cancelled(name="Skipped", message=_SUPERSEDED)

    @flow(name="remeasure")
    def night(project: str = ".", budget: str | None = None) -> State[None]:
        """One night of the project in this folder. A budget, such as 10m, overrides its setting."""
        if scheduler := os.environ.pop(_SCHEDULER_VARIABLE, None):
            threading.Thread(target=_exit_with_parent, args=[int(scheduler)], daemon=True).start()
        try:
            state = run_when_free(Project.containing(Path(project)), budget)
        except Exception as error:
            get_run_logger().exception("The night failed.")
            state = states.Failed(message=str(error))
        print(f"The night ended: {state.name}. {state.message or ''}".rstrip(), flush=True)
        return state

    return night


class NightDeployment:
    """Registers the flow at `entrypoint` with a cron schedule, for `remeasure schedule`."""

    def __init__(self, project: Project, schedule: Schedule, entrypoint: str, name: str) -> None:
        self._project, self._client = project, get_client(sync_client=True)
        cron = Cron(schedule.cron, schedule.timezone, either_day(schedule.cron), active=True)
        self._deployment = RunnerDeployment.from_entrypoint(
            entrypoint, name, schedule=cron, paused=False, parameters={"project": str(project.root)}
        )
        self.id: UUID = self._deployment.apply()  # type: ignore[assignment]
        if not (earlier := read_schedule_state(project)) or earlier.schedule != schedule:
            write_schedule_state(project, ScheduleState(schedule, until=datetime.now(UTC)))

    def serve(self) -> None:
        """Resume a night that was cut short, and then leave the nights to Prefect's runner."""
        close_abandoned(self._client, deployment_id={"any_": [self.id]})
        self.add_missed_night()
        if (runs := _due_runs(self.id)) and runs[0].state_name in ("Crashed", "Stopped"):
            self._client.create_flow_run_from_deployment(self.id)
        os.environ[_SCHEDULER_VARIABLE] = str(os.getpid())
        serve(self._deployment, limit=1, pause_on_shutdown=False, print_starting_message=False)

    def add_missed_night(self) -> None:
        """Give the newest due night a flow run if Prefect, which plans only three, made none."""
        if not (state := read_schedule_state(self._project)):
            raise NightError(f"{self._project.home} was deleted. Start `schedule` again.")
        now = datetime.now(UTC)
        if not (due := list(takewhile(now.__ge__, state.schedule.due_after(state.until)))):
            return
        planned = {run.expected_start_time: run.state_type for run in _due_runs(self.id)}
        if due[-1] not in planned and self._is_active(state.schedule):
            late, key = states.Scheduled(State[None], due[-1]), f"{self.id} {due[-1]}"
            self._client.create_flow_run_from_deployment(self.id, state=late, idempotency_key=key)
            for missed in set(due[:-1][-_MOST_SKIPS_RECORDED:]) - set(planned):
                _record_skipped(self._project, missed)
        # A night that has not started stays due, because a stop deletes its flow run.
        elif "SCHEDULED" not in planned.values():
            write_schedule_state(self._project, ScheduleState(state.schedule, until=now))

    def _is_active(self, schedule: Schedule) -> bool:
        """False if the schedule was paused or changed in Prefect's UI."""
        try:
            stored = self._client.read_deployment(self.id)
        except ObjectNotFound:
            raise NightError("The deployment was deleted. Start `schedule` again.") from None
        crons = [getattr(it.schedule, "cron", None) for it in stored.schedules if it.active]
        return not stored.paused and schedule.cron in crons


def _due_runs(deployment_id: UUID) -> list[FlowRun]:
    """The deployment's flow runs that were due by now, in any state, with the newest first."""
    due = {"before_": datetime.now(UTC)}
    chosen = filters.FlowRunFilter(deployment_id={"any_": [deployment_id]}, expected_start_time=due)
    newest_first = sorting.FlowRunSort.EXPECTED_START_TIME_DESC
    with get_client(sync_client=True) as client:
        return client.read_flow_runs(flow_run_filter=chosen, sort=newest_first)


def _is_superseded() -> bool:
    """Whether a newer flow run is due. Never true of one that is retried by hand."""
    if not runtime.deployment.id or runtime.flow_run.run_count > 1:
        return False
    due, runs = runtime.flow_run.scheduled_start_time, _due_runs(runtime.deployment.id)
    return any(run.expected_start_time > due and run.state_type != "CANCELLED" for run in runs)


def _record_skipped(project: Project, due: datetime) -> None:
    night_id = f"due-{due.astimezone(UTC):%Y%m%dT%H%M%SZ}"
    record_unrun_night(project, night_id, due, _SUPERSEDED)


def _exit_with_parent(scheduler: int) -> None:
    """Exit if `schedule` is killed: the night would keep its lock, with no server and no output."""
    while os.getppid() == scheduler:
        time.sleep(0.5)
    os._exit(1)
