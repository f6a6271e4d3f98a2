"""The end of a night: a Markdown artifact in Prefect, and a digest where one is configured."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial

from prefect import get_run_logger, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE

from tasks.project.layout import Project
from tasks.runs.outcomes import RunOutcome
from tasks.tickets.digests.delivery import deliver
from tasks.tickets.digests.night import post_summary

ARTIFACT_KEY = "remeasure-night"


@task(name="announce", cache_policy=NO_CACHE)
def announce(project: Project, started_at: datetime, outcomes: Sequence[RunOutcome]) -> None:
    """The night's work is stored by now, and no failure to tell of it fails the night."""
    # Of Prefect's log, only this level reaches the terminal.
    report = get_run_logger().critical
    if problem := deliver(project, started_at):
        report(problem)
    post = partial(create_markdown_artifact, key=ARTIFACT_KEY, description="What the night changed")
    try:
        post_summary(project, started_at, outcomes, problem, post)
    except Exception as error:
        report(f"The night's summary was not posted to Prefect: {error}")
