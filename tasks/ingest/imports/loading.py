"""Loads results/imports/, and gives its runs the rows that verdicts, views and the planner read."""

import hashlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tasks.ingest.imports.links import TOPIC, Links
from tasks.ingest.imports.stored import MAX_STORED_BYTES, extract_import, imports_folder
from tasks.ingest.imports.studies import Arm, Run, Study, sort_into_studies
from tasks.ingest.imports.targets import Targets
from tasks.ingest.imports.values import ImportedValue
from tasks.ingest.results import scoring_in
from tasks.ingest.sources import Extract, Source, checksum, digest, synchronize
from tasks.project.layout import Project, files_under, read_text
from tasks.project.vocabulary import Vocabulary
from warehouse.reader import Reader, Row
from warehouse.writer import Writer

_INPUTS = """
    select md5(list([source_id, fingerprint] order by source_id)::varchar) from internal.sources
    where kind in ('paper', 'study', 'import') having bool_or(kind = 'import')
"""
# A study file asks for seeds 1 to N. An imported run takes the place of its own seed, or else of
# the last untrained one. What gave way is kept, to return if the import is withdrawn.
_GIVE_WAY = """
    insert into internal.study_runs by name from internal.displaced_runs;
    delete from internal.displaced_runs;
    insert into internal.displaced_runs by name
    with imported as (
        select study_id, study_runs.arm, list(study_runs.seed) as seeds
        from internal.study_runs join internal.runs using (run_id)
        where imported_at is not null
        group by all
    ),
    asked as (
        select wanted.*, list_contains(imported.seeds, seed) as taken,
            run_id in (select run_id from internal.runs) as trained,
            studies.seeds - len(imported.seeds) as room
        from internal.study_runs as wanted
        join internal.studies using (source_id, study_id)
        join imported using (study_id, arm)
        where source_id in (select source_id from internal.sources where kind = 'study')
    )
    select source_id, study_id, arm, seed, run_id from asked
    qualify taken or not trained and room < row_number() over (
        partition by study_id, arm order by taken, trained desc, seed
    );
    delete from internal.study_runs
    where (study_id, run_id) in (select (study_id, run_id) from internal.displaced_runs)
"""


def load_imports(project: Project, writer: Writer, vocabulary: Vocabulary, context: str) -> None:
    """After papers, studies and results. `context` changes with the rules and the vocabulary."""

    def source(path: Path) -> Source:
        name, content = project.relative(path), checksum(path)
        return Source(
            name,
            lambda: extract_import(read_text(path, name, MAX_STORED_BYTES), name),
            content and digest(context, content),
        )

    folder = imports_folder(project)
    synchronize(project, writer, "import", [source(it) for it in files_under(folder, ".jsonl")])
    extract = partial(_extract_studies, writer, vocabulary)
    studies = [
        Source(project.relative(folder), extract, digest(context, inputs))
        for inputs in writer.values(_INPUTS)
    ]
    # The values have passed the gates once already.
    synchronize(project, writer, "imported_studies", studies, gated=False)
    if studies or writer.values("select 1 from internal.displaced_runs limit 1"):
        with writer.transaction():
            writer.connection.execute(_GIVE_WAY)


def _extract_studies(reader: Reader, vocabulary: Vocabulary) -> Extract:
    targets, extract = Targets(reader, vocabulary), Extract("imports")
    links = Links(targets, extract)
    for study in sort_into_studies(targets):
        if not study.joined:
            _add_study(study, extract)
        known = study.file.arms if study.file and study.joined else {}
        for position, arm in enumerate(_in_order(study, targets), len(known)):
            if arm.name not in known:
                _add_arm(study, arm, position, targets, extract)
            for seed, run in arm.runs.items():
                _add_run(study, arm, seed, run, targets, extract)
        links.add(study)
    links.list_unjudged_claims()
    return extract


def _add_study(study: Study, extract: Extract) -> None:
    extract.tables["studies"].append(
        {"study_id": study.study_id, "scale": study.scale, "dataset": study.dataset}
        | {"trainer": {"name": "imported"}, "config": {}, "device": "any", "priority": 0}
        | {"seeds": max(len(arm.runs) for arm in study.arms.values())}
    )
    if file := study.file:
        on = f" on {file.dataset}" if file.dataset else ", and names no `dataset`"
        detail = f"{file.source_id} is at {file.scale} scale{on}, so these are not its seeds."
        extract.notice(TOPIC, study.study_id, detail)


def _in_order(study: Study, targets: Targets) -> list[Arm]:
    """The first is the baseline of a factorial that no claim is about."""
    file_order = {name: at for at, name in enumerate(study.file.arms if study.file else ())}

    def place(arm: Arm) -> tuple[bool, int]:
        cell = targets.cell(arm.first.cell_id)
        position = cell["position"] if cell else file_order.get(arm.name)
        return position is None, position or 0

    return sorted(study.arms.values(), key=place)


def _add_arm(study: Study, arm: Arm, position: int, targets: Targets, extract: Extract) -> None:
    place = {"study_id": study.study_id, "arm": arm.name}
    extract.tables["study_arms"].append(
        place | {"position": position, "factors": arm.first.factors}
    )
    cell = targets.cell(arm.first.cell_id)
    if arm.first.cell_id and not (cell and cell["described"]):
        extract.tables["undescribed_arms"].append(place)
    if study.file and study.joined:
        detail = f"{study.file.source_id} has no such arm, so no claim of it uses these runs."
        extract.notice(TOPIC, f"{study.study_id}/{arm.name}", detail)


def _add_run(
    study: Study, arm: Arm, seed: int, run: Run, targets: Targets, extract: Extract
) -> None:
    values = list(_without_repeats(run, extract))
    first = values[0]
    run_id = hashlib.sha256(repr(targets.run_key(first)).encode()).hexdigest()[:16]
    finals = [value for value in values if not value.point] or values
    failed = all(value.status != "completed" for value in finals)
    place = {"run_id": run_id, "arm": arm.name, "seed": seed}
    extract.tables["study_runs"].append(place | {"study_id": study.study_id})
    row: Row = {
        **place,
        "ran_for": study.study_id,
        "factors": first.factors,
        "status": finals[0].status if failed else "completed",
        "scale": study.scale,
        "dataset": first.dataset,
        "versions": {},
        "imported_at": run.stored["imported_at"],
        "imported_in": run.stored["source_id"],
        "named_cell": first.cell_id,
    }
    for value in reversed(values):
        for name in ("device", "seconds", "finished_at"):
            row[name] = row.get(name) if getattr(value, name) is None else getattr(value, name)
    extract.tables["runs"].append(row)
    extract.tables["run_metrics"].extend(
        {
            "run_id": run_id,
            "metric": value.metric,
            "split": value.split,
            "scoring": value.scoring or scoring_in(value.signature),
            "point": value.point,
            "value": value.value,
            # The seed has failed for this metric, though it has others.
            "not_finite": value.status != "completed" and not failed,
            "signature": value.signature,
            "note": value.note,
        }
        for value in values
        if value.metric
    )


def _without_repeats(run: Run, extract: Extract) -> Iterator[ImportedValue]:
    """Two clones can each import a value, and a merge brings both files together."""
    seen: dict[tuple[object, ...], tuple[Row, ImportedValue]] = {}
    for stored, value in run.values:
        earlier, kept = seen.setdefault(value.measurement_key(), (stored, value))
        if kept is value:
            yield value
        elif not kept.agrees_with(value):
            detail = (
                f"Seed {value.seed} is {value.outcome()} here, and {kept.outcome()} in "
                f"{earlier['source_id']}, which counts. Delete the file that is wrong."
            )
            extract.notice(TOPIC, stored["source_id"], detail)
