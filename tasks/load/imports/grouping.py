"""Sorts imported values into studies, arms and runs, so that no sample mixes scales or data."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import get_args

from tasks.load.imports.targets import StudyFile, Targets
from tasks.load.imports.values import VARIANT_SEPARATOR, ImportedValue, Scale
from tasks.resolve.factors import describe_system, shared_factors
from tasks.resolve.names import protocol_key
from warehouse.reader import Row

_COMPARED_CELLS = """
    select distinct treatment_cell, baseline_cell from internal.claim_cells
    where baseline_cell in (select cell_id from internal.imported_values)
        and source_id in (select source_id from internal.papers)
    order by all
"""


@dataclass
class Run:
    """The imported values of one seed of one arm."""

    stored: Row
    """The import that first brought it."""
    values: list[ImportedValue] = field(default_factory=list)


@dataclass
class Arm:
    """The imported runs of one system, by seed."""

    first: ImportedValue
    name: str = ""
    runs: dict[int, Run] = field(default_factory=dict)
    metrics: set[str] = field(default_factory=set)


@dataclass
class Study:
    """The imported arms that share a study name, a scale and a dataset."""

    name: str
    """As the rows give it."""
    scale: Scale
    dataset: str | None
    file: StudyFile | None
    joined: bool
    """Its runs are seeds of the study file, whose scale and data they have."""
    study_id: str = ""
    arms: dict[object, Arm] = field(default_factory=dict)


def sort_into_studies(values: Sequence[tuple[Row, ImportedValue]], targets: Targets) -> list[Study]:
    merged = _columns_that_claims_compare(targets, (value for _, value in values))
    studies: dict[tuple[str, str, str], Study] = {}
    taken_by: dict[str, str] = {}
    for stored, value in values:
        name, file = merged.get(value.study, value.study), targets.studies.get(value.study)
        dataset, joined = targets.dataset_key(value.dataset), False
        if file and value.scale == file.scale:
            if dataset and not file.dataset and _takes_any_data(file, targets):
                joined = taken_by.setdefault(name, dataset) == dataset
            else:
                joined = dataset == targets.dataset_key(file.dataset)
        key = name, "" if joined else value.scale, "" if joined else dataset
        if key not in studies:
            studies[key] = Study(name, value.scale, value.dataset, file, joined)
        arms, arm_key = studies[key].arms, targets.arm_key(value)
        arm = arms.get(arm_key) or arms.setdefault(arm_key, Arm(value))
        run = arm.runs.get(value.seed) or arm.runs.setdefault(value.seed, Run(stored))
        run.values.append(value)
        arm.metrics.add(value.metric or "")

    ordered = sorted(studies.values(), key=_precedence)
    ids = set(targets.studies)
    for study in ordered:
        apart = VARIANT_SEPARATOR + ", ".join(filter(None, (study.scale, study.dataset)))
        study.study_id = study.name + apart * (study.name in ids and not study.joined)
        ids.add(study.study_id)
        _name_arms(study)
    return ordered


def _precedence(study: Study) -> tuple[object, ...]:
    """Of the studies of one name, the first to be imported keeps that name."""
    run = next(iter(next(iter(study.arms.values())).runs.values()))
    return (
        run.stored["imported_at"],
        get_args(Scale).index(study.scale),
        protocol_key(study.dataset),
    )


def _takes_any_data(file: StudyFile, targets: Targets) -> bool:
    """A study that names no data has whichever is named first, unless its verdicts depend on it."""
    cells = filter(None, map(targets.cell, file.cells))
    return file.scale == "reduced" or not any(cell["dataset"] for cell in cells)


def _columns_that_claims_compare(
    targets: Targets, values: Iterable[ImportedValue]
) -> dict[str, str]:
    """A claim is judged within a study, so the columns that it compares become one."""
    studies = {
        value.cell_id: value.study
        for value in values
        if value.cell_id and value.study.startswith(value.cell_id.partition("/")[0] + "/")
    }
    groups: dict[str, set[str]] = {}
    for pair in targets.reader.rows(_COMPARED_CELLS):
        names = {studies.get(cell_id, "") for cell_id in pair.values()}
        if len(names) == 2 and all(names):
            group = names.union(*(groups.get(name, ()) for name in names))
            groups |= dict.fromkeys(group, group)
    return {name: min(group) for name, group in groups.items()}


def _name_arms(study: Study) -> None:
    """As the study file or the rows name them, or else by the factors in which they differ."""
    file_arms = study.file.arms if study.file else {}
    arms = list(study.arms.values())
    shared = shared_factors([*(arm.first.factors for arm in arms), *file_arms.values()])
    others = []
    for arm in arms:
        arm.name = (study.file and study.file.arm_of(arm.first)) or ""
        if not arm.name:
            others.append(arm)

    def in_full(arm: Arm) -> str:
        own = {k: v for k, v in arm.first.factors.items() if k not in shared}
        return arm.first.cell_id or describe_system(own) or arm.first.arm or "default"

    uses = Counter([*file_arms, *(arm.first.arm for arm in others)])
    taken = set(file_arms)
    for arm in others:
        arm.name = arm.first.arm if arm.first.arm and uses[arm.first.arm] == 1 else in_full(arm)
        while arm.name in taken:
            arm.name += "′"
        taken.add(arm.name)
