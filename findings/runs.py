"""Exports per-seed results from projects to runs.csv, and imports them into a new project."""

import csv
import io
import shutil
from collections.abc import Sequence
from pathlib import Path

from remeasure.starter import create_project
from tasks import steps
from tasks.audit import problems
from tasks.import_runs import import_file
from tasks.load.imports.columns import Flags
from tasks.project.layout import Project
from tasks.project.problems import InputError
from warehouse.files import replace_text
from warehouse.snapshots import reading

RUNS = Path(__file__).with_name("runs.csv")

# Speeds are kept only from the study that has the machine to itself. Curves are not kept.
_KEPT = """
    select study_id as study, arm, seed, scale, status, metric, split, scoring,
        array_to_string([it.key || '=' || it.value for it in map_entries(point)], '; ') as point,
        value,
        case when row_number() over (
            partition by study_id, arm, seed order by metric, split, measured.point::varchar
        ) = 1 then device end as device
    from measured
    join internal.study_arms using (study_id, arm)
    where (value is not null or status <> 'completed')
        and case study_id
            when 'rmsnorm-speed' then metric = 'steps_per_second'
            else metric is null or metric in ('bleu', 'chrf', 'loss', 'shuffled_source_gap')
                or (metric, split) = ('copy_bleu', 'test')
                or (study_id, metric) in (
                    ('g-by-depth', 'scalenorm_g'),
                    ('position-schemes', 'position_similarity'),
                    ('position-schemes', 'loss_by_length')
                )
        end
    order by study_id, seed, position, metric, split, measured.point::varchar
"""


def export_runs(trained: Sequence[Project], scratch: Path, path: Path) -> int:
    """Write the runs to `path` and count them. Reads only results/, so a night may be running."""
    project = _starter_with_its_studies(scratch)
    for each in trained:
        if each.results.is_dir():
            shutil.copytree(each.results, project.results, dirs_exist_ok=True)
    check_strictly(project)
    with reading(project.warehouse) as reader:
        rows = reader.rows(_KEPT)
    if not rows:
        raise InputError(f"No run of the studies was found, so {path.name} stays as it is.")
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    replace_text(path, text.getvalue())
    return len({(row["study"], row["arm"], row["seed"]) for row in rows})


def project_with_runs(scratch: Path, path: Path) -> Project:
    project = _starter_with_its_studies(scratch)
    import_file(project, path, path.name, Flags())
    check_strictly(project)
    return project


def _starter_with_its_studies(folder: Path) -> Project:
    project, _ = create_project(folder, empty=False)
    shutil.rmtree(project.root / "studies")
    for name in ("reduced", "speed"):
        shutil.move(project.root / "more-studies" / name, project.root / "studies" / name)
    return project


def check_strictly(project: Project) -> None:
    """Raises InputError if a file of the project does not load."""
    steps.check(project)
    with reading(project.warehouse) as reader:
        if found := problems(reader):
            raise InputError(*found)
