"""The nightly flow: ingest → audit → plan → reproduce → load → audit → tickets → report."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

from prefect import flow, get_run_logger, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.runtime import flow_run

from flows.reproduce import RECORDER, reproduce
from tasks import steps
from tasks.add.record import fetch_missing_papers
from tasks.project.layout import Project
from tasks.project.settings import load_settings
from tasks.report.page import write_report
from tasks.runs.outcomes import RunOutcome
from tasks.runs.pruning import prune_checkpoints
from tasks.runs.skipped_cards import probe_cards
from tasks.second_reader import ask_second_reader
from tasks.tickets.digests.delivery import deliver, post_summary

# Files and the warehouse already say what is done; Prefect's cache would only go stale.
ingest = task(name="ingest", cache_policy=NO_CACHE)(steps.ingest_files)
fetch_papers = task(name="fetch-papers", cache_policy=NO_CACHE)(fetch_missing_papers)
second_reading = task(name="second-reading", cache_policy=NO_CACHE)(ask_second_reader)
audit = task(name="audit", cache_policy=NO_CACHE)(steps.audit_warehouse)
tickets = task(name="tickets", cache_policy=NO_CACHE)(steps.settle_tickets)
cards = task(name="probe-cards", cache_policy=NO_CACHE)(probe_cards)
prune = task(name="prune", cache_policy=NO_CACHE)(prune_checkpoints)
record_night = task(name="record-night", cache_policy=NO_CACHE)(steps.record_night)
report = task(name="report", cache_policy=NO_CACHE)(write_report)


@flow(name="review")
def review(root: Path) -> None:
    """Verdicts, checks and tickets for what is loaded."""
    audit(Project(root))
    tickets(Project(root))


@flow(name="nightly")
def nightly(root: Path, budget: float | None, started_at: datetime) -> list[RunOutcome]:
    """One night of the project at `root`. The caller holds the night's lock, and sets RECORDER."""
    project, recorder = Project(root), RECORDER.get()
    # A flow run that is retried keeps its id, and is another night.
    night_id = str(flow_run.id) + (f"-{flow_run.run_count}" if flow_run.run_count > 1 else "")
    recorder.doing("auditing", night_id)
    ingest(project)
    # Of Prefect's log, only this level reaches the terminal.
    tell = get_run_logger().critical
    if fetch_papers(project, tell, recorder.stop_requested):
        ingest(project)
    if second_reading(project, tell, recorder.stop_requested):
        ingest(project)
    review(project.root)
    for warning in cards(project):
        tell(warning)
    recorder.doing("training")
    outcomes = reproduce(project.root, load_settings(project).budget if budget is None else budget)
    if outcomes:
        recorder.doing("auditing its results")
        review(project.root)
    prune(project)
    record_night(project, night_id, started_at, outcomes, recorder.stop_requested.is_set())
    recorder.doing("reporting")
    report(project, outcomes)
    announce(project, started_at, outcomes)
    return outcomes


ARTIFACT_KEY = "remeasure-night"


@task(name="announce", cache_policy=NO_CACHE)
def announce(project: Project, started_at: datetime, outcomes: Sequence[RunOutcome]) -> None:
    """Post the digest and a Markdown artifact. The work is stored, so a failure is only logged."""
    # Of Prefect's log, only this level reaches the terminal.
    warn = get_run_logger().critical
    if problem := deliver(project, started_at):
        warn(problem)
    post = partial(create_markdown_artifact, key=ARTIFACT_KEY, description="What the night changed")
    try:
        post_summary(project, started_at, outcomes, problem, post)
    except Exception as error:
        warn(f"The night's summary was not posted to Prefect: {error}")
