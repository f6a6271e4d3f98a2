"""Takes one planned run to a result: writes its job, runs its trainer, and keeps what it wrote."""

import json
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import models
from models.protocol import PROGRESS_FILE, TRAINERS, Job
from tasks.plan.queue import PlannedRun
from tasks.project.layout import Project, read_text, replace_text
from tasks.project.problems import InputError
from tasks.project.studies import RESCORE
from tasks.project.validation import parse_json
from tasks.runs import processes
from tasks.runs.corpora import Corpus, prepare_corpus
from tasks.runs.devices import Slot
from tasks.runs.identity import typed_factors
from tasks.runs.released import prepare_released
from tasks.runs.results import Measurement, RunRecord, TrainerResult, store_result

PROCESS_MARKER = "process.json"
_MODULES = TRAINERS | {RESCORE: "models.rescoring"}
_LOG_TAIL_BYTES = 2000
_LOG_TAIL_LINES = 6


@dataclass(frozen=True)
class RunOutcome:
    run: PlannedRun
    state: Literal["finished", "crashed", "waiting"]
    detail: str = ""
    """Why it crashed or waits."""
    record: RunRecord | None = None


def execute(
    project: Project,
    run: PlannedRun,
    slot: Slot,
    keep_going: Callable[[], bool],
    on_progress: Callable[[float], None],
) -> RunOutcome:
    workdir = project.workdir(run.run_id)
    log = workdir / "log.txt"

    def crashed(why: str) -> RunOutcome:
        tail = _tail(log)
        return RunOutcome(
            run, "crashed", f"{why} {project.relative(log)} ends:\n{tail}" if tail else why
        )

    def watch() -> bool:
        # The trainer may be halfway through writing this, or may never write it.
        with suppress(OSError, ValueError, LookupError, TypeError, ZeroDivisionError):
            progress = json.loads((workdir / PROGRESS_FILE).read_bytes())
            on_progress(progress["step"] / progress["steps"])
        return keep_going()

    try:
        workdir.mkdir(parents=True, exist_ok=True)
        corpus: Corpus = {"name": run.dataset} if run.dataset else {}
        if run.corpus and run.trainer.name == RESCORE:
            corpus = prepare_released(run.corpus, project, workdir)
        elif run.corpus:
            corpus = prepare_corpus(run.corpus, project)
        started = time.monotonic()
        exit_status, stopped = processes.supervise(
            _command(run, _write_job(run, corpus, slot, workdir), workdir / "result.json"),
            cwd=workdir if run.trainer.name else project.root,
            environment=_environment(run, slot),
            log=log,
            marker=workdir / PROCESS_MARKER,
            keep_going=watch,
        )
        seconds = _add_seconds(workdir, time.monotonic() - started)
        result = _read_result(project, workdir) if exit_status == 0 else None
    except InputError as error:
        return RunOutcome(run, "crashed", str(error))
    except OSError as error:
        return RunOutcome(run, "crashed", f"It could not be run: {error}.")

    if result is None and not stopped:
        return crashed(_how_it_ended(exit_status))
    # Asked to stop, a command may well write what it has so far, which is not the run's result.
    if result is None or result.status == "interrupted" or (stopped and not run.trainer.name):
        return RunOutcome(run, "waiting", "stopped partway; the next night goes on with it")
    record = _record(run, result, corpus, slot, seconds)
    store_result(project, record)
    if run.trainer.name:
        for checkpoint in workdir.glob("*.pt"):
            checkpoint.unlink()
    return RunOutcome(run, "finished", record=record)


def _write_job(run: PlannedRun, corpus: Corpus, slot: Slot, workdir: Path) -> Path:
    (workdir / "result.json").unlink(missing_ok=True)
    path = workdir / "job.json"
    Job(
        run_id=run.run_id,
        factors=typed_factors(run.factors),
        config=run.config,
        seed=run.seed,
        corpus=corpus,
        device=slot.device,
        workdir=str(workdir),
    ).write(path)
    return path


def _command(run: PlannedRun, job: Path, result: Path) -> list[str]:
    program = run.trainer.command or [sys.executable, "-P", "-m", _MODULES[run.trainer.name or ""]]
    return [*program, str(job), str(result)]


def _environment(run: PlannedRun, slot: Slot) -> dict[str, str]:
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": slot.card or ""}
    if not run.trainer.name:
        return {"OMP_NUM_THREADS": "1"} | environment
    if theirs := environment.get("PYTHONPATH"):
        # It may lead to the researcher's own `models`, so ours must come first.
        environment["PYTHONPATH"] = os.pathsep.join([str(Path(models.__file__).parents[1]), theirs])
    return environment | {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


def _add_seconds(workdir: Path, seconds: float) -> float:
    path = workdir / "seconds.txt"
    seconds += float(path.read_text(encoding="utf-8")) if path.exists() else 0
    replace_text(path, str(seconds))
    return seconds


def _read_result(project: Project, workdir: Path) -> TrainerResult | None:
    path = workdir / "result.json"
    name = project.relative(path)
    return parse_json(TrainerResult, read_text(path, name), name) if path.exists() else None


def _how_it_ended(exit_status: int) -> str:
    if exit_status < 0:
        return f"The trainer was ended by a signal ({signal.strsignal(-exit_status)})."
    if exit_status > 0:
        return f"The trainer exited with status {exit_status}."
    return "The trainer wrote no result to the path in its last argument."


def _tail(log: Path) -> str:
    with log.open("rb") as stream:
        stream.seek(max(0, log.stat().st_size - _LOG_TAIL_BYTES))
        return "\n".join(stream.read().decode(errors="replace").splitlines()[-_LOG_TAIL_LINES:])


def _record(
    run: PlannedRun, result: TrainerResult, corpus: Corpus, slot: Slot, seconds: float
) -> RunRecord:
    metrics = result.metrics
    if "test_overlap" in corpus and all(metric.name != "test_overlap" for metric in metrics):
        metrics = [*metrics, Measurement(name="test_overlap", value=corpus["test_overlap"])]
    return RunRecord.model_validate(
        {
            "status": result.status,
            "metrics": metrics,
            "device": result.device or slot.device,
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
            "seconds": round(seconds, 2),
            "finished_at": datetime.now(UTC).replace(microsecond=0),
        }
    )
