"""Runs one planned run's trainer on this machine. Every executor ends up calling this."""

import json
import math
import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import models
from models.protocol import PROGRESS_FILE, TRAINERS, Job, SettingError
from models.protocol.evaluation import EVALUATORS
from tasks.load.studies.run_ids import experiment, run_id, typed_factors
from tasks.plan.queue import PlannedRun
from tasks.project.commands.outputs import WatchedAttempt
from tasks.project.corpora.preparation import Corpus, DownloadInterrupted, prepare_corpus
from tasks.project.corpora.released import prepare_released, rescoring
from tasks.project.layout import Project, read_text
from tasks.project.problems import InputError
from tasks.project.results import Measurement, RunRecord, TrainerResult
from tasks.project.studies import RESCORE
from tasks.project.validation import parse_json
from tasks.runs import cards, failures, processes, slurm
from tasks.runs.command_files import (
    OTHER_RELEASE,
    NotPlannedFiles,
    files_of,
    require_planned_files,
    watch_command,
)
from tasks.runs.devices import HeldCard, free_card, why_unusable
from tasks.runs.evaluations import waiting_reason, with_folders
from tasks.runs.outcomes import STOPPED_PARTWAY, RunCallbacks, RunOutcome
from tasks.runs.unmodified import UnmodifiedCommand
from tasks.runs.unmodified.metrics import MetricError
from tasks.runs.unmodified.shared_setup import SetupStopped
from warehouse.files import replace_text

LOG_FILE = "log.txt"
_JOB = "job.json"
_RESULT = "result.json"
# The result's name from the trainer's clean exit until it is stored. A rename needs no free space.
_UNSTORED = "unstored.json"
_EARLIER_SECONDS = "seconds.txt"
_MODULES = TRAINERS | EVALUATORS | {RESCORE: "models.rescoring"}


@dataclass(frozen=True)
class Hardware:
    """The GPUs that a run may use, and how many runs may share each."""

    cards: Sequence[str] = ()
    """The run takes one of these, by number or UUID. With none, it trains on a core."""
    runs_per_card: int = 1


def execute(
    project: Project, run: PlannedRun, hardware: Hardware, callbacks: RunCallbacks
) -> RunOutcome:
    """Train the run, unless an earlier attempt left a result that was never stored.

    Call `clean_up` once the outcome's record is stored.
    """
    workdir = project.workdir(run.run_id)
    try:
        workdir.mkdir(parents=True, exist_ok=True)
        trained = (workdir / _UNSTORED).exists()
        failure = None if trained else _take_slot_and_train(project, run, hardware, callbacks)
        return failure or RunOutcome(run, "finished", record=_record(project, run, workdir))
    except InputError as error:
        return RunOutcome(run, "crashed", str(error))
    except OSError as error:
        return RunOutcome(run, "crashed", f"It could not be run: {error}.", retry="elsewhere")


def clean_up(project: Project, run: PlannedRun) -> None:
    workdir = project.workdir(run.run_id)
    with suppress(FileNotFoundError):
        (workdir / _UNSTORED).replace(workdir / _RESULT)
    checkpoints = workdir.glob("*.pt") if run.trainer.name else ()
    for spent in (workdir / _EARLIER_SECONDS, *checkpoints):
        spent.unlink(missing_ok=True)


def _take_slot_and_train(
    project: Project, run: PlannedRun, hardware: Hardware, callbacks: RunCallbacks
) -> RunOutcome | None:
    # A command may bring its own torch, so ours says nothing about what it can use.
    offered = cards.look_up(hardware.cards, with_kernel=bool(run.trainer.name))
    usable = [card.name for card in offered if not card.problem]
    if offered and not usable:
        if run.device == "gpu":
            return RunOutcome(run, "waiting", why_unusable(offered), retry="elsewhere")
        with (project.workdir(run.run_id) / LOG_FILE).open("a", encoding="utf-8") as log:
            log.writelines(f"{card.warning()}\n" for card in offered)
    if not usable:
        return _prepare_and_train(project, run, None, callbacks)
    with free_card(usable, hardware.runs_per_card, callbacks) as card:
        if card is None:
            return RunOutcome(run, "waiting", "no slot on a card came free in time")
        return _prepare_and_train(project, run, card, callbacks)


def _prepare_and_train(
    project: Project, run: PlannedRun, card: HeldCard | None, callbacks: RunCallbacks
) -> RunOutcome | None:
    """Code and data are checked only now, since the wait for a card may have taken hours."""
    watched = unmodified = None
    try:
        corpus = with_folders(project, run, _corpus(project, run))
        if run.trainer.metrics:
            require_planned_files(project, run)
        elif run.trainer.command:
            watched = watch_command(project, run)
        elif not _has_planned_release(run):
            raise NotPlannedFiles(OTHER_RELEASE)
        if run.trainer.metrics:
            unmodified = UnmodifiedCommand(
                project,
                run,
                corpus,
                "cuda" if card else "cpu",
                _environment(run, card),
                project.workdir(run.run_id) / LOG_FILE,
                callbacks.keep_going,
            )
    except SetupStopped:
        return RunOutcome(run, "waiting", "stopped while its code and environment were set up")
    except NotPlannedFiles as error:
        return RunOutcome(run, "waiting", str(error), retry="elsewhere")
    except InputError as error:
        transient = isinstance(error, DownloadInterrupted)
        return RunOutcome(run, "crashed", str(error), retry="later" if transient else "elsewhere")
    completed = False
    try:
        failure = _train(project, run, corpus, card, callbacks, watched, unmodified)
        completed = failure is None
        return failure
    finally:
        if watched:
            watched.finish(completed)


def _has_planned_release(run: PlannedRun) -> bool:
    """Whether the built-in trainer here gives the run's id. Another release's may not."""
    if run.corpus and run.trainer.name == RESCORE:
        return run_id(rescoring(run.arm, run.corpus, run.config), run.seed) == run.run_id
    data = run.corpus["checksums"] if run.corpus else run.dataset
    try:
        here = experiment(run.trainer, run.factors, run.config, data)
    except SettingError:
        return False
    return run_id(here, run.seed) == run.run_id


def _corpus(project: Project, run: PlannedRun) -> Corpus:
    if not run.corpus:
        return {"name": run.dataset} if run.dataset else {}
    if run.trainer.name == RESCORE:
        return prepare_released(run.corpus, project, project.workdir(run.run_id))
    return prepare_corpus(run.corpus, project)


def _train(
    project: Project,
    run: PlannedRun,
    corpus: Corpus,
    card: HeldCard | None,
    callbacks: RunCallbacks,
    watched: WatchedAttempt | None,
    unmodified: UnmodifiedCommand | None,
) -> RunOutcome | None:
    """Returns None if the trainer wrote a result, and otherwise why it did not."""
    workdir = project.workdir(run.run_id)
    log = workdir / LOG_FILE
    log_start, started = failures.log_size(log), time.monotonic()
    deadline = started + (run.trainer.seconds_allowed or math.inf)

    def keep_going() -> bool:
        if watched:
            watched.goes_on()
        # The trainer may be halfway through writing this, or may never write it.
        with suppress(OSError, ValueError, LookupError, TypeError, ZeroDivisionError):
            progress = json.loads((workdir / PROGRESS_FILE).read_bytes())
            callbacks.progressed(progress["step"] / progress["steps"])
        return callbacks.keep_going() and time.monotonic() < deadline

    def crashed(why: str, transient: bool = False) -> RunOutcome:
        if failures.log_end(log, log_start).strip():
            why += f" Its log is {project.relative(log)}."
        return RunOutcome(run, "crashed", why, retry="later" if transient else None)

    _write_job(run, corpus, "cuda" if card else "cpu", workdir)
    callbacks.started(f"card {cards.short_name(card.name)}" if card else "a core")
    program = run.trainer.command or [sys.executable, "-P", "-m", _MODULES[run.trainer.name or ""]]
    folder = workdir if run.trainer.name else project.resolve(run.trainer.folder or ".")
    cwd = unmodified.cwd if unmodified else folder
    environment = unmodified.environment if unmodified else _environment(run, card)
    exit_status, stopped = processes.supervise(
        unmodified.words if unmodified else [*program, str(workdir / _JOB), str(workdir / _RESULT)],
        cwd=cwd,
        environment=environment,
        log=log,
        marker=workdir / processes.MARKER,
        keep_going=keep_going,
        held=[card.lock] if card else [],
    )
    submission = slurm.Submission(log, log_start, cwd, environment)
    job_failure = None if stopped else submission.failure(exit_status, callbacks.keep_going)
    if stopped or not callbacks.keep_going():
        submission.cancel()
    # Asked to stop, a command may well write what it has so far, which is not the run's result.
    # A batch system or a shutdown signals the command directly, at the same time as this process.
    stopped = stopped or (exit_status == 0 and not callbacks.keep_going())
    trusted = exit_status == 0 and not job_failure and (run.trainer.name or not stopped)
    result = None
    if trusted and unmodified:
        try:
            replace_text(workdir / _RESULT, json.dumps(unmodified.result().model_dump()))
        except MetricError as error:
            return crashed(str(error))
    if trusted and (workdir / _RESULT).exists():
        result = _read_result(project, workdir / _RESULT)
    if result and result.status != "interrupted":
        (workdir / _RESULT).replace(workdir / _UNSTORED).touch()
        return None

    if why := waiting_reason(run, exit_status, workdir):
        return RunOutcome(run, "waiting", why, retry="elsewhere")
    seconds = _earlier_seconds(workdir) + time.monotonic() - started
    replace_text(workdir / _EARLIER_SECONDS, str(seconds))
    interrupted = job_failure.transient if job_failure else failures.is_transient(exit_status, "")
    if not callbacks.keep_going() and (stopped or result or interrupted):
        return RunOutcome(run, "waiting", STOPPED_PARTWAY)
    if stopped:
        return crashed(f"The trainer ran past its time_limit of {run.trainer.time_limit}.")
    if job_failure:
        return crashed(job_failure.why, job_failure.transient)
    if result:
        return crashed("The trainer was interrupted.", transient=True)
    transient = failures.is_transient(exit_status, failures.log_end(log, log_start))
    return crashed(failures.how_it_ended(exit_status), transient)


def _write_job(run: PlannedRun, corpus: Corpus, device: str, workdir: Path) -> None:
    (workdir / _RESULT).unlink(missing_ok=True)
    Job(
        run_id=run.run_id,
        factors=typed_factors(run.factors),
        config=run.config,
        seed=run.seed,
        corpus=corpus,
        device=device,
        workdir=str(workdir),
    ).write(workdir / _JOB)


def _environment(run: PlannedRun, card: HeldCard | None) -> dict[str, str]:
    environment = cards.cuda_environment(card.name if card else "")
    if not run.trainer.name:
        return {"OMP_NUM_THREADS": "1"} | environment | (run.trainer.env or {})
    if theirs := environment.get("PYTHONPATH"):
        # It may hold another package named `models`, so remeasure's must come first.
        environment["PYTHONPATH"] = os.pathsep.join([str(Path(models.__file__).parents[1]), theirs])
    return environment | {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


def _earlier_seconds(workdir: Path) -> float:
    path = workdir / _EARLIER_SECONDS
    return float(path.read_text(encoding="utf-8")) if path.exists() else 0


def _read_result(project: Project, path: Path) -> TrainerResult:
    name = project.relative(path)
    return parse_json(TrainerResult, read_text(path, name), name)


def _record(project: Project, run: PlannedRun, workdir: Path) -> RunRecord:
    """Built from the run's folder alone, since an earlier night may have trained it."""
    job, result = Job.read(workdir / _JOB), _read_result(project, workdir / _UNSTORED)
    started, ended = ((workdir / name).stat().st_mtime for name in (_JOB, _UNSTORED))
    corpus, metrics = job.corpus, result.metrics
    if "test_overlap" in corpus and all(metric.name != "test_overlap" for metric in metrics):
        metrics = [*metrics, Measurement(name="test_overlap", value=corpus["test_overlap"])]
    return RunRecord.model_validate(
        {
            "status": result.status,
            "metrics": metrics,
            "device": result.device or job.device,
            "versions": result.versions,
            "run_id": run.run_id,
            "study_id": run.study_id,
            "arm": run.arm,
            "factors": run.factors,
            "seed": run.seed,
            "scale": run.scale,
            "dataset": run.dataset,
            "trainer": run.trainer.model_dump(exclude_none=True),
            "config": run.config,
            "corpus": {key: corpus[key] for key in ("name", "checksums")} if run.corpus else None,
            "seconds": round(_earlier_seconds(workdir) + max(0, ended - started), 2),
            "finished_at": datetime.fromtimestamp(int(ended), UTC),
            "command_files": files_of(project, run),
        }
    )
