"""Files whose layout is known, so that importing them needs no flags for columns."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from models.protocol.harness_results import HarnessScore, harness_scores
from tasks.load.imports.columns import Flags, constants_of
from tasks.load.imports.records import Record, Records
from tasks.project.layout import read_text
from tasks.project.problems import InputError, Problem, suggest

_TRAINER_PREFIXES = ("eval_", "test_")
_NO_SCORES = ("runtime", "samples_per_second", "steps_per_second", "model_preparation_time")
_PLACES = {"paper", "cell_id"}


def harness_records(path: Path, name: str, flags: Flags) -> Records | None:
    """A row for each score, if the file holds the results of lm-evaluation-harness."""
    # With flags for its columns, it is read as any other JSON is.
    if path.suffix.lower() != ".json" or flags.metrics or flags.mapped:
        return None
    try:
        content = json.loads(read_text(path, name))
    except (ValueError, RecursionError):
        return None
    if not (isinstance(content, dict) and {"results", "configs", "n-shot"} <= content.keys()):
        return None
    try:
        model, config = _model_of(content), content.get("config") or {}
        scores = list(harness_scores(content, model))
        seed = config.get("fewshot_seed")
        members = {it for group in (content.get("group_subtasks") or {}).values() for it in group}
    except (AttributeError, TypeError):
        raise InputError(Problem("It is not laid out as lm-eval's results are.", name)) from None
    given = constants_of(flags)
    scores = _chosen(scores, members, flags, one=bool(given.keys() & (_PLACES | {"metric"})))
    if given.get("scale", "reduced").lower() != "reduced" and any(map(_is_subset, scores)):
        message = "lm-eval ran on a subset, so its scale is reduced. Leave out --set scale."
        raise InputError(Problem(message, name))

    rows = []
    for score in scores:
        fields = {
            "seed": str(0 if seed is None else seed),
            "scale": "reduced" if _is_subset(score) else "rescored",
            "value": repr(score.value),
            "unit": "fraction" if score.is_fraction else "",
            "split": score.split or "",
            "scoring": score.scoring or "",
            "signature": score.protocol.signature,
            "note": score.protocol.sentence,
        }
        # Beside a cell, the row takes the cell's dataset, and with `--score` its metric.
        if not (flags.score and given.keys() & _PLACES):
            fields["metric"] = score.name
        if not given.keys() & _PLACES:
            factors = {"model": model.partition("@")[0], "shots": score.protocol.shots}
            fields |= {"study": "lm-eval", "dataset": score.task, "factors": json.dumps(factors)}
        rows.append(Record(1, {key: _plain(text) for key, text in fields.items() if text}))
    if not rows:
        raise InputError(Problem("It has no scores to import.", name))
    return Records(name, list({key: None for row in rows for key in row.fields}), rows)


def _plain(text: str) -> str:
    """JSON may hold half of a \\u pair, which is no text."""
    return text.encode(errors="replace").decode()


def _is_subset(score: HarnessScore) -> bool:
    return score.protocol.is_subset


def _model_of(content: Mapping[str, Any]) -> str:
    config = content.get("config") or {}
    model = content.get("model_name") or config.get("model") or "unknown"
    return f"{model}@{config.get('model_sha') or config.get('model_revision') or 'unknown'}"


def _chosen(
    scores: list[HarnessScore], members: set[str], flags: Flags, one: bool
) -> list[HarnessScore]:
    """`one`: the flags name a cell or a metric, which only one task can have measured."""
    if flags.task:
        scores = _only(scores, "--task", flags.task, lambda it: [it.task])
    elif one:
        scores = [it for it in scores if it.task not in members]
        if len(tasks := sorted({it.task for it in scores})) > 1:
            raise InputError(f"It has the tasks {', '.join(tasks)}. Choose one with --task.")
    if flags.score:
        scores = _only(scores, "--score", flags.score, lambda it: [it.key, it.key.split(",")[0]])
        return list({it.task: it for it in reversed(scores)}.values())
    if "metric" in constants_of(flags) and len(scores) > 1:
        listed = "; ".join(it.key for it in scores)
        raise InputError(f"It has the scores {listed}. Choose one with --score.")
    return scores


def _only(
    scores: list[HarnessScore],
    flag: str,
    typed: str,
    names: Callable[[HarnessScore], Iterable[str]],
) -> list[HarnessScore]:
    if found := [it for it in scores if typed in names(it)]:
        return found
    known = {name: None for it in scores for name in names(it)}
    raise InputError(f'{flag} names "{typed}", which the file lacks. {suggest(typed, known)}')


def with_trainer_metrics(records: Records, flags: Flags) -> Flags:
    """For a trainer_state.json, the flags that name each evaluated metric."""
    if not records.is_trainer_state or flags.metrics:
        return flags
    if {"value", "metric"} & {it.partition("=")[0].lower() for it in flags.mapped}:
        return flags
    metrics = [
        # `test_accuracy` keeps its split. `eval_accuracy` takes its cell's, or that of --set.
        f"{column.removeprefix('eval_')}={column}"
        for column in records.columns
        if column.startswith(_TRAINER_PREFIXES)
        and not column.endswith(_NO_SCORES)
        and column != "eval_steps"
        and not any(row.fields.get(column, "").startswith("[") for row in records.rows)
    ]
    if not metrics:
        message = "Its log has no evaluation. For the training loss, give --metric train_loss=loss."
        raise InputError(Problem(message, records.name))
    return replace(flags, metrics=metrics)
