"""The training part of a night: plan, run, load, and plan again."""

from contextlib import ExitStack, closing, suppress
from contextvars import ContextVar
from importlib.util import find_spec
from pathlib import Path

from prefect import flow, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.client.orchestration import get_client

from flows.errors import NightError
from flows.executors.local import LocalExecutor
from flows.executors.prefect_pool import PrefectPoolExecutor, pool_name
from flows.server import uses_embedded_server
from tasks import steps
from tasks.nights.recorder import NightRecorder
from tasks.plan.queue import PlannedRun
from tasks.project.layout import Project
from tasks.project.settings import Devices, load_settings
from tasks.runs.executors import Executor
from tasks.runs.outcomes import RunOutcome
from tasks.runs.scheduler import Attempt, RunScheduler

# Not a parameter of the flow, because Prefect sends those to its server.
RECORDER: ContextVar[NightRecorder] = ContextVar("recorder")

load = task(name="load", cache_policy=NO_CACHE)(steps.ingest_files)
plan = task(name="plan", cache_policy=NO_CACHE)(steps.plan_runs)


class RunCrashed(Exception):
    """Shows the run's task as failed in Prefect."""


@task(name="run", task_run_name="{label}", cache_policy=NO_CACHE)
def try_run(label: str, attempt: Attempt) -> None:
    outcome = attempt()
    get_run_logger().info(outcome.detail or outcome.state)
    if outcome.state == "crashed":
        raise RunCrashed(outcome.detail)


@flow(name="reproduce")
def reproduce(root: Path, budget: float) -> list[RunOutcome]:
    """Run what is planned, load the results and plan again, until done or out of `budget`."""
    project, recorder = Project(root), RECORDER.get()
    settings = load_settings(project)
    this_machine = LocalExecutor(project, settings.devices)
    queue = plan(project)
    if not queue:
        recorder.planned([])
        return []

    def replan() -> list[PlannedRun]:
        load(project)
        return plan(project)

    with ExitStack() as connections:
        executors = _executors(project, settings.devices, this_machine, connections)
        scheduler = RunScheduler(executors, budget, settings.retry_delays, recorder, _as_task)
        outcomes = scheduler.work(queue, replan)
    load(project)
    return outcomes


def _executors(
    project: Project, settings: Devices, this_machine: LocalExecutor, connections: ExitStack
) -> list[Executor]:
    if settings.cluster:
        if not find_spec("distributed"):
            raise NightError("The `cluster` setting needs the dask extra: install remeasure[dask].")
        from flows.executors.dask import DaskExecutor

        cluster = DaskExecutor(project, settings.cluster, settings.runs_per_gpu)
        return [connections.enter_context(closing(cluster))]
    if uses_embedded_server():
        return [this_machine]
    client = connections.enter_context(get_client(sync_client=True))
    return [PrefectPoolExecutor(project, pool_name(project, settings), client), this_machine]


def _as_task(run: PlannedRun, attempt: Attempt) -> RunOutcome:
    outcomes: list[RunOutcome] = []

    def remembered() -> RunOutcome:
        outcomes.append(attempt())
        return outcomes[0]

    with suppress(RunCrashed):
        try_run(run.label, remembered)
    return outcomes[0]
