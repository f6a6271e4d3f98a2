"""Loads results/imports/, and gives its runs the rows that verdicts, views and the planner read."""

from functools import partial
from pathlib import Path

from tasks.load.file_rows import Source
from tasks.load.imports.runs import imported_study_rows
from tasks.load.imports.stored import MAX_STORED_BYTES, import_rows, imports_folder
from tasks.load.sources import checksum, synchronize
from tasks.project.fingerprints import digest
from tasks.project.layout import Project, list_folder, read_text
from tasks.resolve.vocabulary import Vocabulary
from warehouse.writer import Writer

_INPUTS = """
    select md5(list([source_id, fingerprint] order by source_id)::varchar) from internal.sources
    where kind in ('paper', 'study', 'import') or source_id in (
        -- Trained runs can show the unit of those that were imported into their study.
        select runs.source_id from internal.runs join internal.study_runs using (run_id)
        where imported_at is null and study_id in (select study from internal.imported_values)
    )
    having bool_or(kind = 'import')
"""
# A study file asks for seeds 1 to N. An imported run takes the place of its own seed, or else of
# the last untrained one. The displaced run is kept, to return if the import is deleted.
_DISPLACE_PLANNED_RUNS = """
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
            lambda: import_rows(read_text(path, name, MAX_STORED_BYTES), name),
            content and digest(context, content),
        )

    folder = imports_folder(project)
    synchronize(
        project, writer, "import", [source(it) for it in list_folder(folder, ".jsonl").files]
    )
    read = partial(imported_study_rows, writer, vocabulary)
    studies = [
        Source(project.relative(folder), read, digest(context, inputs))
        for inputs in writer.values(_INPUTS)
    ]
    # The values were validated when their import was loaded.
    synchronize(project, writer, "imported_studies", studies, gated=False)
    if studies or writer.values("select 1 from internal.displaced_runs limit 1"):
        with writer.transaction():
            writer.connection.execute(_DISPLACE_PLANNED_RUNS)
