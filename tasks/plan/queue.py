"""The runs that can change a verdict, most pressing first."""

import json
from dataclasses import dataclass, replace
from typing import Any

from models.protocol.evaluation import EVALUATORS
from quality.statistics.samples import LOOKS
from tasks.plan.questions import expected_seconds, questions
from tasks.project.checkpoints import ROWS
from tasks.project.layout import Project
from tasks.project.results import stored_runs
from tasks.project.studies import Trainer
from warehouse.reader import Reader

_UNRUN = """
    select run_id, study_id, arm, factors, seed, scale, dataset, trainer, config,
        coalesce(study_arms.corpus, studies.corpus) as corpus, device, max_hours, priority
    from internal.study_runs
    join internal.studies using (source_id, study_id)
    join internal.study_arms using (source_id, study_id, arm)
    where run_id not in (select run_id from internal.runs)
        and source_id in (select source_id from internal.sources where state = 'loaded')
    order by study_id, seed, position
"""


@dataclass(frozen=True, kw_only=True)
class PlannedRun:
    """One seed of one arm, with all that is needed to train it and why it was planned."""

    run_id: str
    study_id: str
    arm: str
    factors: dict[str, str]
    seed: int
    scale: str
    dataset: str | None
    trainer: Trainer
    config: dict[str, Any]
    corpus: dict[str, Any] | None
    device: str
    max_hours: float | None
    priority: int
    files: str | None = None
    """For a command, the packed CommandVersion that its id stands for."""
    reason: str = ""
    claim: str | None = None
    seeds_needed: int | None = None
    expected_seconds: float | None = None

    @property
    def label(self) -> str:
        return f"{self.study_id} · {self.arm} · seed {self.seed}"


def unrun(reader: Reader) -> list[PlannedRun]:
    """Every run that a loaded study allows and that has no result."""
    files = {it["study_id"]: it["files"] for it in reader.rows("from internal.study_files")}
    runs = []
    for row in reader.rows(_UNRUN):
        row |= {name: json.loads(row[name] or "null") for name in ("config", "corpus")}
        row["trainer"] = Trainer.model_validate_json(row["trainer"])
        if row["trainer"].name in EVALUATORS:
            row["config"] = row["config"][ROWS][row["arm"]]
        runs.append(PlannedRun(**row, files=files.get(row["study_id"])))
    return runs


def plan(project: Project, reader: Reader) -> list[PlannedRun]:
    """Order runs by priority, then urgency, then fewer finished seeds, then the cheaper study.

    A seed's arms run side by side, so that a short budget leaves them with equal seeds and the
    machine's noise falls on them alike.
    """
    by_arm: dict[tuple[str, str], list[tuple[int, PlannedRun]]] = {}
    for place, run in enumerate(unrun(reader)):
        by_arm.setdefault((run.study_id, run.arm), []).append((place, run))
    costs = expected_seconds(reader)
    slowest: dict[str, float] = {}
    for (study_id, _), seconds in costs.items():
        slowest[study_id] = max(slowest.get(study_id, 0), seconds or 0)

    ranked = []
    for question in questions(reader):
        for name, finished_seeds in question.arms.items():
            arm = question.study_id, name
            lacking = by_arm.get(arm, [])[: max(0, question.seeds - finished_seeds)]
            for count, (place, run) in enumerate(lacking, finished_seeds):
                looks_passed = sum(count >= look for look in LOOKS)
                rank = -run.priority, question.urgency, looks_passed, slowest[run.study_id], place
                explained = replace(
                    run,
                    reason=question.reason,
                    claim=question.subject,
                    seeds_needed=question.seeds_needed,
                    expected_seconds=costs[arm],
                )
                ranked.append((rank, explained))

    queue: dict[str, PlannedRun] = {}
    stored = stored_runs(project)
    for _, run in sorted(ranked, key=lambda it: it[0]):
        # A result that failed to load needs a person's attention; a rerun would overwrite it.
        if run.run_id not in stored:
            queue.setdefault(run.run_id, run)
    return list(queue.values())
