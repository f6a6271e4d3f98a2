"""The training part of a night: plan, run, load, and plan again."""

from contextvars import ContextVar
from pathlib import Path

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.task_runners import ThreadPoolTaskRunner

from tasks import steps
from tasks.plan.queue import PlannedRun
from tasks.project.layout import Project
from tasks.project.settings import load_settings
from tasks.runs.devices import Slots, usable_cards
from tasks.runs.execute import RunOutcome
from tasks.runs.shift import Shift, Watcher

# Not a parameter of the flow, because Prefect sends those to its server.
WATCHER: ContextVar[Watcher] = ContextVar("watcher")

load = task(name="load", cache_policy=NO_CACHE)(steps.ingest_files)
plan = task(name="plan", cache_policy=NO_CACHE)(steps.plan_runs)


class RunCrashed(Exception):
    """Shows the run's task as failed in Prefect."""


@task(name="run", task_run_name="{run.label}", cache_policy=NO_CACHE)
def attempt(shift: Shift, run: PlannedRun) -> RunOutcome:
    outcome = shift.attempt(run)
    if outcome.state == "crashed":
        raise RunCrashed(outcome.detail)
    return outcome


@flow(name="reproduce")
def reproduce(root: Path, budget: float) -> list[RunOutcome]:
    """Run what is planned, look, and plan again, until done or `budget` seconds are up."""
    project, watcher = Project(root), WATCHER.get(None) or Watcher()
    queue = plan(project)
    watcher.planned(queue)
    if not queue:
        return []
    slots = Slots(load_settings(project).devices, usable_cards())
    shift = Shift(project, slots, budget, watcher)
    outcomes: list[RunOutcome] = []
    while True:
        outcomes += _attempt_all(shift, queue)
        load(project)
        attempted = {outcome.run.run_id for outcome in outcomes}
        queue = (
            [] if shift.why_over() else [it for it in plan(project) if it.run_id not in attempted]
        )
        if not queue:
            return outcomes
        watcher.planned(queue)


def _attempt_all(shift: Shift, queue: list[PlannedRun]) -> list[RunOutcome]:
    workers = sum(shift.slots.capacity.values())
    with ThreadPoolTaskRunner[RunOutcome](max_workers=workers) as runner:
        futures = [runner.submit(attempt, {"shift": shift, "run": run}) for run in queue]
        results = [future.result(raise_on_failure=False) for future in futures]
    # One crashed run must not sink the others.
    return [
        result if isinstance(result, RunOutcome) else RunOutcome(run, "crashed", str(result))
        for run, result in zip(queue, results, strict=True)
    ]
