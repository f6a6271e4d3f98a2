"""Runs one job: trains a model, measures it, and decides the run's status."""

import math
import platform
from dataclasses import replace
from pathlib import Path

import numpy as np
import sacrebleu
import sentencepiece
import torch

from models import probes
from models.protocol import DeviceFull, Job, Metric, Result, Settings, Status
from models.stopping import Stopped
from models.training.device import describe, prepare
from models.training.loop import Training
from models.training.step import Learner
from models.training.task import Task, TaskFactory

# A model uses its context, or its source, if that changes its dev loss by at least this share.
MIN_LOSS_CHANGE = 0.01
# No model learns much in fewer steps, so a shorter run is never marked as failed for a high loss.
FEWEST_STEPS_TO_JUDGE = 100


def run_job(make_task: TaskFactory, job: Job, settings: Settings) -> Result:
    device = prepare(job.device)
    workdir = Path(job.workdir)
    workdir.mkdir(parents=True, exist_ok=True)
    task = make_task(settings, job.corpus)
    status: Status
    try:
        status, metrics = _train_and_measure(
            task, Learner(settings, task.sizes, job.seed, device), workdir
        )
    except Stopped:
        status, metrics = "interrupted", []
    except torch.OutOfMemoryError as error:
        # torch's message says how much of the card other processes hold.
        raise DeviceFull(f"the run does not fit, even one segment at a time: {error}") from error
    libraries = (torch, np, sentencepiece, sacrebleu)
    versions = {library.__name__: str(library.__version__) for library in libraries}
    return Result(
        status=status,
        metrics=[_finite(metric) for metric in metrics],
        device=describe(device),
        versions={"python": platform.python_version(), **versions},
    )


def _train_and_measure(task: Task, learner: Learner, workdir: Path) -> tuple[Status, list[Metric]]:
    training = Training(task, learner, workdir)
    training.run()
    if training.history.blew_up:
        why = f"the loss or its gradient stopped being finite by step {training.history.step}"
        return "diverged", [*task.unmeasured(why), *training.metrics()]
    if learner.graphs is not None:
        learner.graphs.clear()
    metrics = [
        *task.measure(learner.model, workdir),
        *training.metrics(),
        *probes.scalenorm_g(learner.model),
        *probes.position_similarity(learner.model, task.longest_trained),
    ]
    if task.settings.steps < FEWEST_STEPS_TO_JUDGE:
        return "completed", metrics
    return status_of(metrics, task.unigram_loss), metrics


def status_of(metrics: list[Metric], unigram_loss: float) -> Status:
    """Decide from the dev metrics whether the model learned, and whether it uses its source."""
    dev = {each.name: each.value for each in metrics if each.split == "dev"}
    loss, gap = dev["loss"], dev.get("shuffled_source_gap")
    if loss is None or not loss < (1 - MIN_LOSS_CHANGE) * unigram_loss:
        return "diverged"
    if gap is not None and gap < MIN_LOSS_CHANGE * loss:
        return "ignored_source"
    return "completed"


def _finite(metric: Metric) -> Metric:
    if metric.value is None or math.isfinite(metric.value):
        return metric
    return replace(metric, value=None, note="not a finite number")
