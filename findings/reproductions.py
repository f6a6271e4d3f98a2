"""Reruns of real papers' numbers: kept in reproductions.csv, and judged anew for the page."""

import csv
import io
import shutil
import tempfile
from pathlib import Path

from findings.runs import check_strictly
from remeasure.starter import create_project
from tasks.import_runs import import_file
from tasks.load.imports.columns import Flags
from tasks.project.layout import Project
from tasks.project.problems import InputError
from warehouse.files import replace_text
from warehouse.reader import Row
from warehouse.snapshots import reading

REPRODUCTIONS = Path(__file__).with_name("reproductions.csv")

_ROOT = Path(__file__).parents[1]
_PAPERS = ("findings/papers/*.yaml", "examples/*/papers/*.yaml")
# With a run's other metrics, since seeds that agree in all of them count as one run.
_KEPT = """
    select links.cell_id, seed, measured.scale, metric, split, scoring, value, signature, note
    from measured
    join internal.study_cells as links using (study_id, arm)
    where claimed and status = 'completed' and point is null
    order by all
"""


def export_reproductions(project: Project) -> None:
    """Replace the rows of the cells that the project measured, as of its last check or night."""
    with reading(project.warehouse) as reader:
        new = reader.rows(_KEPT)
    if not new:
        raise InputError(f"{project.root} has measured no cell.")
    cells = {row["cell_id"] for row in new}
    with REPRODUCTIONS.open(encoding="utf-8", newline="") as stream:
        kept = [row for row in csv.DictReader(stream) if row["cell_id"] not in cells]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(new[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(sorted([*kept, *new], key=lambda row: row["cell_id"]))
    replace_text(REPRODUCTIONS, text.getvalue())


def judged_reproductions() -> dict[str, Row]:
    """By cell, its row of `reported_vs_measured` under today's rules."""
    with tempfile.TemporaryDirectory() as scratch:
        project, _ = create_project(Path(scratch, "project"), empty=True)
        for paper in (it for pattern in _PAPERS for it in _ROOT.glob(pattern)):
            shutil.copy(paper, project.root / "papers")
        import_file(project, REPRODUCTIONS, REPRODUCTIONS.name, Flags())
        check_strictly(project)
        with reading(project.warehouse) as reader:
            rows = reader.rows("from reported_vs_measured where seeds > 0")
    return {row["cell_id"]: row for row in rows}
