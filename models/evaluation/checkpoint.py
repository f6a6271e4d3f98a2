"""Finds a checkpoint on the hub or in a folder, and runs an evaluation's job from its file."""

import json
import os
import platform
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import metadata, util
from pathlib import Path
from typing import Any, TypeVar

from models.protocol import PROGRESS_FILE, Job, JobError, Metric, Result, SettingError, write_json
from models.protocol.evaluation import (
    EVALUATORS,
    LM_EVAL,
    WAITING_FILE,
    EvaluationSettings,
    evaluation_settings,
)

# The libraries read these when they are imported.
_PRIVACY = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_UPDATE_DOWNLOAD_COUNTS": "0",
    # Otherwise transformers asks a public service to convert a checkpoint that has no safetensors.
    "DISABLE_SAFETENSORS_CONVERSION": "1",
}
# Kernels, and the metrics of the `evaluate` library, are code that would come from the hub.
_NO_REMOTE_CODE = {"USE_HUB_KERNELS": "0", "HF_EVALUATE_OFFLINE": "1"}
_LIBRARIES = ("torch", "transformers", "tokenizers")
_BUSY_STATUSES = (408, 429)

Example = TypeVar("Example")


class Unavailable(Exception):
    """The evaluation must wait for something that this machine lacks. The message says what."""


@dataclass(frozen=True)
class Checkpoint:
    """Released weights at one revision: a commit on the hub, or the checksum of a folder."""

    settings: EvaluationSettings
    revision: str
    folder: str | None
    device: str
    cached_in: str | None = None
    """For a model on the hub, the folder of this commit in the hub's cache."""

    @property
    def label(self) -> str:
        return f"{self.settings.model}@{self.revision}"

    @property
    def library(self) -> str:
        return f"transformers {metadata.version('transformers')}"

    @property
    def source(self) -> str:
        return self.folder or self.settings.model

    @property
    def options(self) -> dict[str, Any]:
        """For `from_pretrained`."""
        revision = "main" if self.folder else self.revision
        return {"revision": revision, "trust_remote_code": self.settings.trust_remote_code}

    def load(self, auto_class: Any) -> tuple[Any, Any]:
        """The tokenizer and the model, which is on its device and in evaluation mode."""
        from transformers import AutoTokenizer

        model, loading = auto_class.from_pretrained(
            self.source, dtype=self.settings.dtype, output_loading_info=True, **self.options
        )
        if missing := sorted(loading["missing_keys"]):
            # transformers would fill them at random, and the score would count against the paper.
            raise JobError(
                f"{self.settings.model} has no weights for {', '.join(missing[:3])}. "
                "Name a checkpoint that was trained for this task"
            )
        tokenizer = AutoTokenizer.from_pretrained(self.source, **self.options)
        self.require_vocabulary(tokenizer)
        return tokenizer, model.to(self.device).eval()

    def require_vocabulary(self, tokenizer: Any) -> None:
        """Where its files are missing, transformers makes a tokenizer that knows no word."""
        # One piece is the word boundary that some of those tokenizers start with.
        if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
            raise JobError(f"{self.settings.model} has no tokenizer. Save one beside the weights")


def find_checkpoint(job: Job, settings: EvaluationSettings) -> Checkpoint:
    """Pin the revision once, so that all files come from the commit that is stored."""
    if folder := job.corpus.get("folders", {}).get("model"):
        return Checkpoint(settings, f"sha256:{folder['checksum']}", folder["path"], job.device)
    from huggingface_hub import hf_hub_download

    config = hf_hub_download(settings.model, "config.json", revision=settings.revision)
    # The hub's cache keeps each commit's files in a folder of that name.
    cached = Path(config).parent
    return Checkpoint(settings, cached.name, None, job.device, str(cached))


def in_batches(
    examples: Sequence[Example],
    answer: Callable[[list[Example]], list[Any]],
    checkpoint: Checkpoint,
    workdir: Path,
) -> list[Any]:
    """Each example's answer, in order. Answers are saved, so that a stopped run resumes."""
    saved = workdir / f"answers-{checkpoint.revision[-12:]}.jsonl"
    text = saved.read_text(encoding="utf-8") if saved.exists() else ""
    whole_lines = text[: text.rfind("\n") + 1]
    answers: dict[int, Any] = dict(json.loads(line) for line in whole_lines.splitlines())
    # Examples of like length need little padding, and the longest show a lack of memory at once.
    order = sorted(range(len(examples)), key=lambda at: -len(str(examples[at])))
    left, size = [at for at in order if at not in answers], checkpoint.settings.batch_size
    with saved.open("a", encoding="utf-8") as stream:
        stream.truncate(len(whole_lines))
        for batch in (left[start : start + size] for start in range(0, len(left), size)):
            new = dict(zip(batch, answer([examples[at] for at in batch]), strict=True))
            stream.writelines(f"{json.dumps(pair)}\n" for pair in new.items())
            stream.flush()
            answers |= new
            write_json(workdir / PROGRESS_FILE, {"step": len(answers), "steps": len(examples)})
    return [answers[at] for at in range(len(examples))]


def run_evaluation(
    trainer: str,
    evaluate: Callable[[Job, Any, Checkpoint], list[Metric]],
    arguments: Sequence[str],
) -> int:
    """Run the job file that `arguments` names, write its result, and return the exit status."""
    if len(arguments) != 2:
        print(f"usage: python -m {EVALUATORS[trainer]} JOB RESULT", file=sys.stderr)
        return 2
    try:
        job = Job.read(Path(arguments[0]))
        waiting = Path(job.workdir) / WAITING_FILE
        waiting.unlink(missing_ok=True)
        _evaluate(trainer, evaluate, job).write(Path(arguments[1]))
    except Unavailable as error:
        print(error, file=sys.stderr)
        waiting.write_text(str(error), encoding="utf-8")
        return os.EX_UNAVAILABLE
    except (JobError, SettingError, OSError) as error:
        print(error, file=sys.stderr)
        return 1 if isinstance(error, OSError) else 2
    return 0


def _evaluate(
    trainer: str, evaluate: Callable[[Job, Any, Checkpoint], list[Metric]], job: Job
) -> Result:
    settings = evaluation_settings(trainer, job.config)
    libraries = (*_LIBRARIES, *["lm_eval"] * (trainer == LM_EVAL))
    if missing := next((it for it in libraries if not util.find_spec(it)), None):
        raise Unavailable(f"{missing} is not installed; install the extra remeasure[eval]")
    os.environ.update(_PRIVACY | ({} if settings.trust_remote_code else _NO_REMOTE_CODE))
    from models.training.device import describe, prepare

    device = prepare(job.device)
    with _explained(settings):
        checkpoint = find_checkpoint(job, settings)
    try:
        with _explained(settings):
            metrics = evaluate(job, settings, checkpoint)
    except Unavailable as unavailable:
        if not checkpoint.cached_in:
            raise
        # By name, transformers asks the hub for optional files even if it has all that it needs.
        try:
            with _explained(settings):
                metrics = evaluate(job, settings, replace(checkpoint, folder=checkpoint.cached_in))
        except JobError:
            raise unavailable from None
    versions = {"python": platform.python_version()}
    versions |= {name: metadata.version(name) for name in libraries}
    versions |= {"model": settings.model, "revision": checkpoint.revision}
    return Result(status="completed", metrics=metrics, device=describe(device), versions=versions)


@contextmanager
def _explained(settings: EvaluationSettings) -> Iterator[None]:
    try:
        yield
    except JobError:
        raise
    except Exception as error:
        if explained := _explain(error, settings):
            raise explained from error
        raise


def _explain(error: Exception, settings: EvaluationSettings) -> Exception | None:
    """Tell a hub that cannot be reached from one that refuses. The libraries wrap both alike."""
    from huggingface_hub import errors

    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, errors.RevisionNotFoundError):
            return JobError(f"{settings.model} has no revision {settings.revision}")
        status = getattr(getattr(cause, "response", None), "status_code", None)
        if status and (status >= 500 or status in _BUSY_STATUSES):
            return Unavailable(f"the Hugging Face hub answers with status {status}")
        if status in (401, 403) or isinstance(cause, errors.RepositoryNotFoundError):
            path = cause.response.url.path  # type: ignore[attr-defined]
            return JobError(
                f"the hub refuses {path} (status {status}). Check the name, and for a private or "
                "gated repository set HF_TOKEN"
            )
    for cause in reversed(causes):
        # The hub, datasets and fsspec use different HTTP clients, which share these class names.
        kinds = {kind.__name__ for kind in type(cause).__mro__}
        if kinds & {"TransportError", "ConnectionError", "LocalEntryNotFoundError"}:
            why = "HF_HUB_OFFLINE is set" if "OfflineModeIsEnabled" in kinds else None
            return Unavailable(
                f"the Hugging Face hub cannot be reached ({why or type(cause).__name__}), and what "
                "this study needs is not in its cache"
            )
    if "trust_remote_code" in str(error):
        return JobError(
            f"{settings.model} needs code from its own repository. If you have read that code, "
            "set `trust_remote_code: true` under `config`"
        )
    if isinstance(error, ValueError | OSError):
        return JobError(f"{settings.model} cannot be evaluated: {str(error).strip()[:500]}")
    return None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__
