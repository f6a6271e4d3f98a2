"""The worker's side of a remote run, for both Prefect and Dask workers."""

import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from filelock import FileLock

from tasks.plan.queue import PlannedRun
from tasks.project.layout import Project
from tasks.runs import failures, processes
from tasks.runs.execute import LOG_FILE, Hardware, clean_up, execute
from tasks.runs.outcomes import STOPPED_PARTWAY, RunCallbacks, RunOutcome
from tasks.runs.pruning import prune_runs
from tasks.runs.remote.messages import Channel, ChannelLost, RunControl, RunStatus

LOG_BYTES_SENT = 256 * 2**10


@dataclass(frozen=True)
class WorkerWorkspace(Project):
    """Stands in for a night's project, with a folder of its own for runs and corpora."""

    own_home: Path
    copies: Mapping[str, Path] = field(default_factory=dict)
    """Maps paths in the night's project to their copies on this machine."""

    @property
    def home(self) -> Path:
        return self.own_home

    def resolve(self, typed_path: str) -> Path:
        return self.copies.get(typed_path) or super().resolve(typed_path)

    def relative(self, path: Path) -> str:
        """A run's files go by the names that they have in the night's project."""
        return f".remeasure/{path.relative_to(self.home).as_posix()}"


def serve(
    workspace: WorkerWorkspace,
    run: PlannedRun,
    hardware: Hardware,
    channel: Channel,
    stopping: threading.Event,
) -> RunOutcome | None:
    """Train until the run ends or `stopping` is set. Returns None if the night is lost.

    A result that the night has not received is kept, and returned on the next request for that run.
    """
    status, stop = RunStatus(), threading.Event()
    callbacks = RunCallbacks(
        keep_going=lambda: not (stop.is_set() or stopping.is_set()),
        delayed=partial(setattr, status, "delayed"),
        started=partial(setattr, status, "where"),
        progressed=partial(setattr, status, "share"),
    )
    training: Future[tuple[RunOutcome, str]] | None = None
    with ThreadPoolExecutor(1) as thread, suppress(ChannelLost):
        try:
            while True:
                message = channel.exchange(status.model_dump_json())
                control = RunControl.model_validate_json(message) if message else None
                if control and control.received and status.outcome:
                    if status.outcome.record:
                        clean_up(workspace, run)
                    return status.outcome
                if control and control.stop:
                    stop.set()
                if control and not training:
                    training = thread.submit(_train, workspace, run, hardware, callbacks)
                if training and not status.outcome:
                    if wait([training], channel.pause).done:
                        status.outcome, status.log = training.result()
                elif stopping.is_set() and not (status.outcome and status.outcome.record):
                    return status.outcome
                else:
                    time.sleep(channel.pause)
        finally:
            stop.set()
    return None


def _train(
    workspace: WorkerWorkspace, run: PlannedRun, hardware: Hardware, callbacks: RunCallbacks
) -> tuple[RunOutcome, str]:
    """The outcome, and the end of this attempt's log."""
    workdir = workspace.workdir(run.run_id)
    try:
        prune_runs(workdir.parent, wanted=[run.run_id])
        workdir.mkdir(parents=True, exist_ok=True)
        # An attempt that a killed night requested may still be checkpointing.
        with FileLock(workdir / "lock"):
            processes.end_orphan(workdir / processes.MARKER)
            if not callbacks.keep_going():
                return RunOutcome(run, "waiting", STOPPED_PARTWAY), ""
            log_start = failures.log_size(workdir / LOG_FILE)
            outcome = execute(workspace, run, hardware, callbacks)
            return outcome, failures.log_end(workdir / LOG_FILE, log_start, LOG_BYTES_SENT)
    except OSError as error:
        return RunOutcome(run, "crashed", f"It could not be run: {error}.", retry="elsewhere"), ""
