"""Imported values as the rows that study files and their finished runs would give."""

import hashlib

from quality.causes import Cause
from tasks.load.cell_rows import dataset_columns
from tasks.load.file_rows import FileRows
from tasks.load.imports.duplicates import reconcile
from tasks.load.imports.grouping import Arm, Run, Study, sort_into_studies
from tasks.load.imports.links import NOT_COUNTED, TOPIC, Links
from tasks.load.imports.stored import stored_values
from tasks.load.imports.targets import Targets
from tasks.load.imports.units import convert_units
from tasks.load.imports.values import ImportedValue
from tasks.load.results import scoring_in
from tasks.resolve.names import protocol_key, protocol_name_key
from tasks.resolve.vocabulary import Vocabulary
from warehouse.reader import Reader, Row
from warehouse.rows.runs import (
    RunMetricRow,
    RunRow,
    StudyArmRow,
    StudyRow,
    StudyRunRow,
    UndescribedArmRow,
)

# Seven factors. The work of finding a factorial and its effects grows as the square of its arms.
MOST_ARMS_IN_A_FACTORIAL = 128
_TOO_MANY_ARMS = Cause(
    "An imported study has too many arms for the effects of its factors to be worked out.",
    "Import its runs as several studies.",
    priority="low",
)
_NOT_JOINED = Cause(
    "Imported runs do not fit the study file that they name, so none of its claims uses them.",
    "Import them with that study's `scale`, `dataset` and arms.",
)
_MIXED_UNITS = Cause(
    "Imported values may mix fractions and percentages.",
    "Import the file again with `--set unit=fraction` or `--set unit=percent`. Give a seed that "
    "failed its `status`.",
    priority="high",
)
_CONTRADICTORY = Cause(
    "Two imports give different values for one seed, so neither counts.",
    "Delete the file or the line that is wrong.",
    priority="high",
)
_CONVERTED = Cause(
    "Imported values were converted between fractions and percentages.",
    remedy=None,
)


def imported_study_rows(reader: Reader, vocabulary: Vocabulary) -> FileRows:
    targets, file_rows = Targets(reader, vocabulary), FileRows("imports")
    links = Links(targets, file_rows)
    run_ids: set[str] = set()
    for study in sort_into_studies(_counted_values(targets, file_rows), targets):
        if not study.joined:
            _add_study(study, vocabulary, file_rows)
        known = study.file.arms if study.file and study.joined else {}
        for position, arm in enumerate(_in_order(study, targets), len(known)):
            if arm.name not in known:
                _add_arm(study, arm, position, targets, file_rows)
            for run in arm.runs.values():
                run_id = _run_id(run.values[0], targets, run_ids)
                _add_run(study, arm, run_id, run, targets, file_rows)
            _flag_mixed_units(study, arm, vocabulary, file_rows)
        if len(study.arms) > MOST_ARMS_IN_A_FACTORIAL:
            detail = f"It has over {MOST_ARMS_IN_A_FACTORIAL} arms, and so no factor effects."
            file_rows.notice(TOPIC, study.study_id, detail, _TOO_MANY_ARMS)
        links.add(study)
    links.list_unjudged_claims()
    return file_rows


def _add_study(study: Study, vocabulary: Vocabulary, file_rows: FileRows) -> None:
    file_rows.add(
        StudyRow(
            study_id=study.study_id,
            scale=study.scale,
            trainer={"name": "imported"},
            dataset=study.dataset,
            **dataset_columns(study.dataset, vocabulary),
            config={},
            seeds=max(len(arm.runs) for arm in study.arms.values()),
            device="any",
            priority=0,
        )
    )
    if file := study.file:
        on = f" on {file.dataset}" if file.dataset else ", and names no `dataset`"
        detail = f"{file.source_id} is at {file.scale} scale{on}, so these are not its seeds."
        file_rows.notice(TOPIC, study.study_id, detail, _NOT_JOINED)


def _in_order(study: Study, targets: Targets) -> list[Arm]:
    """The arms in the order of their cells. The first is the default baseline of a factorial."""
    file_order = {name: at for at, name in enumerate(study.file.arms if study.file else ())}

    def place(arm: Arm) -> tuple[bool, int]:
        cell = targets.cell(arm.first.cell_id)
        position = cell["position"] if cell else file_order.get(arm.name)
        return position is None, position or 0

    return sorted(study.arms.values(), key=place)


def _add_arm(study: Study, arm: Arm, position: int, targets: Targets, file_rows: FileRows) -> None:
    file_rows.add(
        StudyArmRow(
            study_id=study.study_id, arm=arm.name, position=position, factors=arm.first.factors
        )
    )
    cell = targets.cell(arm.first.cell_id)
    vague = arm.first.cell_id and not (cell and cell["described"])
    if vague or len(study.arms) > MOST_ARMS_IN_A_FACTORIAL:
        file_rows.add(UndescribedArmRow(study_id=study.study_id, arm=arm.name))
    if study.file and study.joined:
        detail = f"{study.file.source_id} has no such arm, so no claim of it uses these runs."
        file_rows.notice(TOPIC, f"{study.study_id}/{arm.name}", detail, _NOT_JOINED)


def _flag_mixed_units(study: Study, arm: Arm, vocabulary: Vocabulary, file_rows: FileRows) -> None:
    samples: dict[tuple[object, ...], list[float]] = {}
    for run in arm.runs.values():
        for value in run.values:
            metric = vocabulary.metrics.get(value.metric or "")
            counts = value.status == "completed" and not value.point
            if counts and value.value and metric and metric.range[1] == 100:
                samples.setdefault(value.measurement_key(), []).append(value.value)
    for (name, *_), values in samples.items():
        low, high = min(values), max(values)
        if low <= 1 < high > 50 * low:
            detail = (
                f"Its {name} runs from {low:g} to {high:g}, and is averaged as it stands. That may "
                "be a fraction among percentages, or a seed whose `status` should be diverged."
            )
            file_rows.notice(TOPIC, f"{study.study_id}/{arm.name}", detail, _MIXED_UNITS)


def _add_run(
    study: Study, arm: Arm, run_id: str, run: Run, targets: Targets, file_rows: FileRows
) -> None:
    values = run.values
    first, seed = values[0], values[0].seed
    finals = [value for value in values if not value.point] or values
    failed = all(value.status != "completed" for value in finals)
    file_rows.add(StudyRunRow(study_id=study.study_id, arm=arm.name, seed=seed, run_id=run_id))
    file_rows.add(
        RunRow(
            run_id=run_id,
            ran_for=study.study_id,
            arm=arm.name,
            factors=first.factors,
            seed=seed,
            status=finals[0].status if failed else "completed",
            scale=study.scale,
            dataset=first.dataset,
            **dataset_columns(first.dataset, targets.vocabulary),
            device=next((it.device for it in values if it.device is not None), None),
            versions={},
            seconds=next((it.seconds for it in values if it.seconds is not None), None),
            finished_at=next((it.finished_at for it in values if it.finished_at), None),
            imported_at=run.stored["imported_at"],
            imported_in=run.stored["source_id"],
            named_cell=first.cell_id,
        )
    )
    for value in values:
        if not value.metric:
            continue
        scoring = value.scoring or scoring_in(value.signature)
        file_rows.add(
            RunMetricRow(
                run_id=run_id,
                metric=value.metric,
                split=value.split,
                split_key=protocol_name_key(value.split),
                scoring=scoring,
                scoring_key=protocol_name_key(scoring),
                point=value.point,
                value=value.value,
                # The seed has failed for this metric, though it has others.
                not_finite=value.status != "completed" and not failed,
                signature=value.signature,
                note=value.note,
            )
        )


def _run_id(first: ImportedValue, targets: Targets, taken: set[str]) -> str:
    """Ids hash only a dataset's letters and digits, unless two runs would then share one."""
    key = targets.run_key(first)
    for hashed in ((*key[:-1], protocol_key(first.dataset)), (*key, first.dataset)):
        if (run_id := hashlib.sha256(repr(hashed).encode()).hexdigest()[:16]) not in taken:
            break
    taken.add(run_id)
    return run_id


def _counted_values(targets: Targets, file_rows: FileRows) -> list[tuple[Row, ImportedValue]]:
    """The stored values, once each and in one unit, without those that contradict another."""
    values, contradictions = reconcile(stored_values(targets), targets)
    for copies in contradictions:
        first = copies[0][1]
        outcomes = sorted(f"{it.outcome()} in {stored['source_id']}" for stored, it in copies)
        detail = (
            f"{NOT_COUNTED}seed {first.seed} is {', and '.join(outcomes)}. Delete the file or the "
            "line that is wrong."
        )
        file_rows.notice(TOPIC, first.subject(), detail, _CONTRADICTORY)
    for batch in convert_units(((stored["source_id"], it) for stored, it in values), targets):
        cause = _MIXED_UNITS if batch.doubtful else _CONVERTED
        file_rows.notice(TOPIC, batch.first.subject(), batch.describe(), cause)
    return values
