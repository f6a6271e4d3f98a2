"""The `lm_eval` trainer: evaluates a checkpoint on a task of lm-evaluation-harness."""

import difflib
import json
import sys
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any

from models.evaluation.checkpoint import Checkpoint, run_evaluation
from models.protocol import Job, JobError, Metric, write_json
from models.protocol.evaluation import LM_EVAL, HarnessSettings
from models.protocol.harness_results import HarnessScore, harness_scores

# lm-eval's own default, which seed 1 uses, so that it draws the shots that others draw.
_FIRST_SEED = 1234
_LOADERS: dict[str, tuple[str, dict[str, object]]] = {
    ".jsonl": ("json", {}),
    ".csv": ("csv", {}),
    ".tsv": ("csv", {"sep": "\t", "quoting": 3}),
}


def evaluate(job: Job, settings: HarnessSettings, checkpoint: Checkpoint) -> list[Metric]:
    from lm_eval import simple_evaluate
    from lm_eval.models.huggingface import HFLM

    workdir, seed = Path(job.workdir), _FIRST_SEED + job.seed - 1
    manager = _task_manager(job, settings)
    # A task's own data files are named from the project's folder, as for lm-eval's command.
    with chdir(job.corpus.get("project", workdir)):
        task = _load_task(manager, job, settings)
        model = HFLM(
            checkpoint.source,
            device=job.device,
            dtype=settings.dtype,
            batch_size=settings.batch_size,
            **checkpoint.options,
        )
        checkpoint.require_vocabulary(model.tokenizer)
        # It would ask the hub for the revision, even of a folder, and we have that already.
        model.get_model_info = dict
        results = simple_evaluate(
            model,
            tasks=task,
            task_manager=manager,
            num_fewshot=settings.shots,
            limit=settings.limit,
            apply_chat_template=settings.chat_template,
            confirm_run_unsafe_code=settings.run_unsafe_code,
            # Answers are saved as they come, so that a stopped run resumes.
            use_cache=str(workdir / f"answers-{checkpoint.revision[-12:]}"),
            bootstrap_iters=0,
            log_samples=False,
            numpy_random_seed=seed,
            torch_random_seed=seed,
            fewshot_random_seed=seed,
        )
    # numpy's numbers become plain ones, and a task's functions become their names.
    text = json.dumps(results, default=lambda it: it.item() if hasattr(it, "item") else str(it))
    (workdir / "lm-eval.json").write_text(text, encoding="utf-8")
    scores = list(harness_scores(json.loads(text), checkpoint.label))
    return metrics_of(scores, settings, own_split="files" not in job.corpus)


def _task_manager(job: Job, settings: HarnessSettings) -> Any:
    from lm_eval.tasks import TaskManager

    include_path = job.corpus.get("folders", {}).get("include_path", {}).get("path")
    # Listing the thousands of tasks that come with lm-eval takes seconds.
    manager = TaskManager(include_path=include_path, include_defaults=False)
    if settings.task not in manager.all_subtasks:
        manager = TaskManager(include_path=include_path)
    if settings.task not in manager.all_tasks:
        close = difflib.get_close_matches(settings.task, manager.all_tasks, n=3)
        hint = f"; did you mean {' or '.join(close)}?" if close else ""
        raise JobError(f"lm-eval has no task {settings.task}{hint}")
    if settings.task in manager.all_tags:
        tagged = sorted(manager.task_index[settings.task].tags)[:5]
        raise JobError(f"{settings.task} is a tag of several tasks. Name one: {', '.join(tagged)}")
    return manager


def _load_task(manager: Any, job: Job, settings: HarnessSettings) -> list[Any]:
    """Fetch the task's data and check its settings, before the model takes time to load."""
    spec = _on_corpus(manager, job, settings) if "files" in job.corpus else settings.task
    loaded = manager.load([spec])
    for name, task in loaded["tasks"].items():
        shots = task.get_config("num_fewshot")
        if settings.shots and shots == 0:
            raise JobError(f"{name} fixes its shots at 0, so lm-eval would ignore `shots`")
        if "files" in job.corpus and (shots if settings.shots is None else settings.shots):
            raise JobError(
                "a `corpus` has no examples to draw shots from. Remove it, or give `include_path` "
                "a task that names its own files"
            )
        if task.get_config("unsafe_code") and not settings.run_unsafe_code:
            raise JobError(
                f"{name} runs code that the model writes. To allow that, set "
                "`run_unsafe_code: true` under `config`"
            )
    return [loaded["groups"].get(settings.task) or loaded["tasks"][settings.task]]


def _on_corpus(manager: Any, job: Job, settings: HarnessSettings) -> str:
    """A task file that is the named task, with the study's corpus in place of its own data."""
    if settings.task not in manager.all_subtasks:
        raise JobError(f"{settings.task} is a group of tasks, so one `corpus` cannot be its data")
    path = Path(job.corpus["files"]["test"]["examples"])
    loader, options = _LOADERS[path.suffix]
    task_file = Path(job.workdir) / "task.yaml"
    write_json(
        task_file,
        {
            "include": str(manager.task_index[settings.task].yaml_path),
            "task": settings.task,
            "dataset_path": loader,
            "dataset_name": None,
            "dataset_kwargs": {"data_files": {"test": str(path)}, **options},
            "test_split": "test",
            **dict.fromkeys(("training_split", "validation_split", "fewshot_split")),
        },
    )
    return str(task_file)


def metrics_of(
    scores: Sequence[HarnessScore], settings: HarnessSettings, own_split: bool
) -> list[Metric]:
    """The task's scores, and those of a group's members as points of the same metrics."""
    own = [it for it in scores if it.task == settings.task]
    if not own:
        raise JobError(f"lm-eval gives no score for {settings.task} as a whole. Name one task")
    if settings.score:
        chosen = next((it for it in own if settings.score in (it.key, it.key.split(",")[0])), None)
        if not chosen:
            keys = "; ".join(it.key for it in own)
            raise JobError(f"{settings.task} has no score {settings.score}. It has {keys}")
        name = settings.metric or "accuracy"
        scores = [
            replace(
                it, name=name if it.key == chosen.key else it.key if it.name == name else it.name
            )
            for it in scores
        ]
    return [
        Metric(
            name=it.name,
            value=it.value * 100 if it.is_fraction else it.value,
            split=settings.split or (it.split if own_split else None),
            scoring=it.scoring,
            signature=it.protocol.signature,
            note=it.protocol.sentence,
            point={} if it.task == settings.task else {"task": it.task},
        )
        for it in scores
    ]


if __name__ == "__main__":
    sys.exit(run_evaluation(LM_EVAL, evaluate, sys.argv[1:]))
