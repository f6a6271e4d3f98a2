"""The runs that studies ask for and that have no result yet."""

import json
from dataclasses import dataclass
from typing import Any

from quality.statistics.samples import LOOKS
from tasks.project.layout import Project
from tasks.project.studies import Trainer
from tasks.runs.results import result_path
from warehouse.reader import Reader

_WANTED = """
    select * exclude (source_id)
    from internal.study_runs
    join internal.studies using (source_id, study_id)
    join internal.study_arms using (source_id, study_id, arm)
    where run_id not in (select run_id from internal.runs)
        and source_id in (select source_id from internal.sources where state = 'loaded')
"""


@dataclass(frozen=True, kw_only=True)
class PlannedRun:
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

    @property
    def label(self) -> str:
        return f"{self.study_id} · {self.arm} · seed {self.seed}"


def plan(project: Project, reader: Reader) -> list[PlannedRun]:
    """By priority; then every study's next look before any study's later seeds.

    A seed's arms run side by side, so that a short budget leaves them with equal seeds and the
    machine's noise falls on them alike.
    """

    def order(row: dict[str, Any]) -> tuple[int, int, str, int, int]:
        looks_passed = sum(row["seed"] > look for look in LOOKS)
        return -row["priority"], looks_passed, row["study_id"], row["seed"], row["position"]

    queue: dict[str, PlannedRun] = {}
    for row in sorted(reader.rows(_WANTED), key=order):
        # A result that failed to load is for a person to mend; a rerun would write over it.
        if row["run_id"] in queue or result_path(project, row["run_id"]).exists():
            continue
        del row["priority"], row["position"], row["seeds"]
        row |= {name: json.loads(row[name] or "null") for name in ("config", "corpus")}
        row["trainer"] = Trainer.model_validate_json(row["trainer"])
        queue[row["run_id"]] = PlannedRun(**row)
    return list(queue.values())
