"""A run on another machine: what is sent there, how it trains, and what comes back."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel

from tasks.plan.queue import PlannedRun
from tasks.project.layout import Project
from tasks.project.results import store_result
from tasks.project.validation import FORMAT, Format
from tasks.runs import failures, processes
from tasks.runs.execute import LOG_FILE, Hardware, clean_up, execute
from tasks.runs.outcomes import RunCallbacks, RunOutcome
from tasks.runs.pruning import prune_runs
from tasks.runs.unmodified import COMMIT
from tasks.runs.unmodified.repositories import commit_of
from warehouse.files import replace_text

_LOG_BYTES_SENT = 256 * 2**10
# In a run's folder: the worker's copy of its reply, and the night's list of those that it stored.
_REPLY, _RECEIVED = "reply.json", "received.txt"


class RunRequest(BaseModel):
    """From the night to a worker."""

    format: Format = FORMAT
    run: PlannedRun
    received: str
    """When the results finished that the night once had. Those were deleted on purpose."""


class RunReply(BaseModel):
    """From a worker to the night: the outcome, and the end of this attempt's log."""

    outcome: RunOutcome
    log: str = ""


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

    def train(self, sent: str, hardware: Hardware, callbacks: RunCallbacks) -> str:
        """Answer a request. A result that never reached its night is returned without training."""
        request = RunRequest.model_validate_json(sent)
        run, workdir = request.run, self.workdir(request.run.run_id)
        prune_runs(workdir.parent, wanted=[run.run_id])
        workdir.mkdir(parents=True, exist_ok=True)
        # An earlier attempt may still be checkpointing.
        with FileLock(workdir / "lock"):
            processes.end_orphan(workdir / processes.MARKER)
            if (workdir / _REPLY).exists():
                kept = RunReply.model_validate_json((workdir / _REPLY).read_bytes())
                if (it := kept.outcome.record) and str(it.finished_at) not in request.received:
                    return kept.model_dump_json()
            log_start = failures.log_size(workdir / LOG_FILE)
            outcome = execute(self, run, hardware, callbacks)
            log = failures.log_end(workdir / LOG_FILE, log_start, _LOG_BYTES_SENT)
            reply = RunReply(outcome=outcome, log=log).model_dump_json()
            if outcome.record:
                replace_text(workdir / _REPLY, reply)
                clean_up(self, run)
            return reply


def request_for(project: Project, run: PlannedRun) -> str:
    path = project.workdir(run.run_id) / _RECEIVED
    received = path.read_text(encoding="utf-8") if path.exists() else ""
    return RunRequest(run=run, received=received).model_dump_json()


def store_reply(
    project: Project, run: PlannedRun, machine: str, sent: str | bytes, callbacks: RunCallbacks
) -> RunOutcome:
    """Store the result and the log that `machine` sent, and return its outcome."""
    reply, workdir = RunReply.model_validate_json(sent), project.workdir(run.run_id)
    outcome = replace(reply.outcome, run=run)
    workdir.mkdir(parents=True, exist_ok=True)
    _append(workdir / LOG_FILE, reply.log)
    if outcome.state == "waiting" and not outcome.retry:
        stopped = RunOutcome(run, "crashed", f"On {machine}: It was stopped.", retry="later")
        return stopped if callbacks.keep_going() else outcome
    if not (record := outcome.record):
        where = f"On {machine}:" if outcome.state == "crashed" else f"on {machine},"
        return replace(outcome, detail=f"{where} {outcome.detail}")
    # A Dask worker is sent the folder's files without their history.
    lacks_commit = run.trainer.metrics and COMMIT not in record.versions
    if lacks_commit and (commit := commit_of(project.resolve(run.trainer.folder or "."))):
        record.versions[COMMIT] = commit
    store_result(project, record)
    _append(workdir / _RECEIVED, f"{record.finished_at}\n")
    return outcome


def _append(path: Path, text: str) -> None:
    with path.open("a", encoding="utf-8") as stream:
        stream.write(text)
