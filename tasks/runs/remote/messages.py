"""The messages between a night and a worker, and the night's side of the exchange.

Each side repeatedly sends its whole state, so a message that is lost does no harm.
"""

import time
from contextlib import suppress
from dataclasses import replace
from typing import Protocol

from pydantic import BaseModel

from tasks.plan.queue import PlannedRun
from tasks.project.layout import Project
from tasks.project.results import store_result
from tasks.project.validation import FORMAT, Format
from tasks.runs.execute import LOG_FILE
from tasks.runs.outcomes import STOPPED_PARTWAY, RunCallbacks, RunOutcome
from tasks.runs.unmodified import COMMIT
from tasks.runs.unmodified.repositories import commit_of

# After this long without a message, a night retries elsewhere and a worker checkpoints and stops.
SILENCE_SECONDS = 60


class RunRequest(BaseModel):
    """Sent once, from the night to a worker: the run to train."""

    format: Format = FORMAT
    run: PlannedRun


class RunControl(BaseModel):
    """From the night to the worker: whether to stop, and whether the outcome has arrived."""

    stop: bool = False
    received: bool = False
    """The night has stored the outcome, so the worker may delete its copy."""


class RunStatus(BaseModel):
    """From the worker to the night: the run's progress, and at the end its outcome and log."""

    delayed: str | None = None
    where: str | None = None
    share: float | None = None
    outcome: RunOutcome | None = None
    log: str = ""


class ChannelLost(Exception):
    """The other side is gone. The message says how that was detected."""


class Channel(Protocol):
    """One end of a polled connection between a night and a worker."""

    pause: float
    """Seconds between exchanges."""

    def exchange(self, message: str) -> str | None:
        """Send `message`, and return the other side's latest, if any. Raises ChannelLost."""


def follow(
    project: Project, run: PlannedRun, machine: str, channel: Channel, callbacks: RunCallbacks
) -> RunOutcome:
    """Waits for the outcome of a run that was sent to `machine`, and stores its result and log."""
    control, status = RunControl(), RunStatus()
    try:
        while not status.outcome:
            control.stop = control.stop or not callbacks.keep_going()
            if message := channel.exchange(control.model_dump_json()):
                earlier, status = status, RunStatus.model_validate_json(message)
                _relay(earlier, status, machine, callbacks)
            elif control.stop:
                return RunOutcome(run, "waiting", f"{machine} did not begin it in time")
            if not status.outcome:
                time.sleep(channel.pause)
    except ChannelLost as error:
        if control.stop:
            return RunOutcome(run, "waiting", STOPPED_PARTWAY)
        return RunOutcome(
            run, "crashed", f"Contact with {machine} was lost: {error}.", retry="later"
        )

    outcome = replace(status.outcome, run=run)
    if outcome.record:
        if run.trainer.metrics and COMMIT not in outcome.record.versions:
            # The worker was sent the folder's files without their history.
            commit = commit_of(project.resolve(run.trainer.folder or "."))
            outcome.record.versions |= {COMMIT: commit} if commit else {}
        store_result(project, outcome.record)
    _acknowledge(channel)
    _keep_log(project, run, status.log)
    if outcome.state == "crashed":
        return replace(outcome, detail=f"On {machine}: {outcome.detail}")
    if outcome.retry:
        return replace(outcome, detail=f"on {machine}, {outcome.detail}")
    if outcome.state == "waiting" and not control.stop:
        return RunOutcome(run, "crashed", f"On {machine}: The worker was stopped.", retry="later")
    return outcome


def _relay(earlier: RunStatus, status: RunStatus, machine: str, callbacks: RunCallbacks) -> None:
    if status.delayed and status.delayed != earlier.delayed:
        callbacks.delayed(f"on {machine}, {status.delayed}")
    if status.where and not earlier.where:
        callbacks.started(f"{status.where} of {machine}")
    if status.share is not None and status.share != earlier.share:
        callbacks.progressed(status.share)


def _acknowledge(channel: Channel) -> None:
    with suppress(ChannelLost):
        channel.exchange(RunControl(received=True).model_dump_json())


def _keep_log(project: Project, run: PlannedRun, text: str) -> None:
    log = project.workdir(run.run_id) / LOG_FILE
    # On a full disk, a stored result is still a finished run.
    with suppress(OSError):
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("a", encoding="utf-8") as stream:
            stream.write(text)
