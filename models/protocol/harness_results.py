"""Reads the results of lm-evaluation-harness, whether a study ran it or a user imports them."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from models.protocol.scoring_rules import Protocol

# lm-eval gives these from 0 to 1. The scale of others, such as bleu and f1, varies by task.
_FRACTIONS = ("acc", "acc_norm", "acc_bytes", "acc_mutual_info", "exact_match", "em", "mcc")
_NO_FILTER = "none"
# By output type and metric: the rule's short name, and when it counts an answer as right.
_RULES = {
    ("loglikelihood", "acc"): (
        "greedy match",
        "an answer is right only if every token of the target is the most likely one",
    ),
    ("multiple_choice", "acc"): ("log-likelihood", "the most likely choice is the answer"),
    ("multiple_choice", "acc_norm"): (
        "normalized log-likelihood",
        "the choice with the highest log-likelihood per character is the answer",
    ),
}


@dataclass(frozen=True)
class HarnessScore:
    """One score of one task or group, as lm-eval gave it."""

    task: str
    key: str
    """lm-eval's name for it, as in `acc,none`."""
    name: str
    """The metric's name. A task's second filter keeps the whole key, so that names differ."""
    value: float
    is_fraction: bool
    split: str | None
    scoring: str | None
    protocol: Protocol


def harness_scores(results: Mapping[str, Any], model: str) -> Iterator[HarnessScore]:
    """`model` names the checkpoint, with its revision where that is known."""
    for task, scores in results["results"].items():
        leaves = _leaves(task, results.get("group_subtasks") or {})
        configs = [(results.get("configs") or {}).get(it) or {} for it in leaves]
        counts = [(results.get("n-samples") or {}).get(it) or {} for it in leaves]
        used, total = (sum(it.get(key, 0) for it in counts) for key in ("effective", "original"))
        output = _shared([it.get("output_type") for it in configs])
        split = _shared([it.get("test_split") or it.get("validation_split") for it in configs])
        shots = _shared([(results.get("n-shot") or {}).get(it) for it in leaves])
        version = results.get("lm_eval_version") or "unknown"
        named = set()
        for key, value in scores.items():
            metric, comma, answer_filter = key.partition(",")
            is_number = type(value) in (int, float) and math.isfinite(value)
            if not (comma and is_number) or metric.endswith("_stderr"):
                continue
            scoring, meaning = _RULES.get((output, metric), (None, None))
            rule = f"lm-eval's {metric} on {task}"
            if answer_filter != _NO_FILTER:
                scoring, meaning = answer_filter, f"its filter {answer_filter} extracts the answer"
            rule += f" ({scoring}: {meaning})" if meaning else ""
            protocol = Protocol(
                model=model,
                rule=rule,
                examples=used or None,
                out_of=total or None,
                shots=shots,
                details={"task": task, "score": key, "version": f"lm-eval {version}"},
            )
            name = key if metric in named else {"acc": "accuracy"}.get(metric, metric)
            named.add(metric)
            yield HarnessScore(
                task, key, name, value, metric in _FRACTIONS, split, scoring, protocol
            )


def _leaves(task: str, groups: Mapping[str, list[str]]) -> list[str]:
    """The tasks that make up a group, or else the task itself."""
    seen, leaves, pending = {task}, [], [task]
    while pending:
        if members := groups.get(name := pending.pop()):
            pending += [it for it in members if it not in seen]
            seen.update(members)
        else:
            leaves.append(name)
    return leaves


def _shared(values: list[Any]) -> Any:
    return values[0] if values and all(it == values[0] for it in values) else None
