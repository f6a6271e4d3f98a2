"""Times the audit of a million cells, of which one in a hundred is faulty."""

import argparse
import random
import tempfile
from pathlib import Path
from statistics import fmean

from benchmarks.measuring import measure
from benchmarks.planted.papers import grid
from remeasure.starter import create_project
from tasks import steps
from tasks.project.layout import Project
from warehouse.snapshots import reading

TABLES, ROWS, DATASETS = 5, 20, 4
CELLS_A_PAPER = TABLES * ROWS * (DATASETS + 1)
FAULTS = ("impossible", "average", "misquoted")


def table(paper: int, number: int, fault: str) -> str:
    """It has one faulty cell, an average, a claim's two arms, and a row quoted from elsewhere."""
    columns = [f"set{number}{it}" for it in range(DATASETS)]
    rows: dict[str, list[str]] = {}
    for row in range(ROWS):
        # Every paper quotes its last row from the first row of the paper before it.
        chance = random.Random(
            f"{(paper - 1, number, 0) if row == ROWS - 1 else (paper, number, row)}"
        )
        values = [round(chance.uniform(20, 70), 1) for _ in columns]
        if row == 2:
            values = [float(it) + 3 for it in rows["System 1"][:DATASETS]]
        if (fault, row) in (("impossible", 7), ("misquoted", ROWS - 1)):
            values[1] += 100 if fault == "impossible" else 2
        average = fmean(values) + 2 * ((fault, row) == ("average", 9))
        rows[f"System {row}"] = [f"{it:.1f}" for it in (*values, average)]
    typed = grid([*columns, "Avg."], rows).replace("\n", "\n      ").rstrip()
    quoted = f"{{paper: p{paper - 1}, table: t{number}, row: System 0}}"
    return (
        f"  - id: t{number}\n    metric: accuracy\n    split: test\n    grid: |\n      {typed}\n"
        f"    rows:\n      System 1: {{factors: {{trick{paper % 200}: off}}}}\n"
        f"      System 2: {{factors: {{trick{paper % 200}: on}}}}\n"
        f"      System {ROWS - 1}: {{quotes: {quoted}}}\n"
        "    columns:\n      Avg.: {derived: average}\n"
        + "".join(f"      {it}: {{dataset: {it}}}\n" for it in columns)
    )


def write_papers(project: Project, count: int) -> None:
    for paper in range(count):
        tables = (table(paper, it, FAULTS[(paper + it) % len(FAULTS)]) for it in range(TABLES))
        claims = (
            f"  - {{id: c{it}, table: t{it}, treatment: System 2, baseline: System 1,"
            f" credits: trick{paper % 200}, difference: '+3.0'}}\n"
            for it in range(TABLES)
        )
        text = f"id: p{paper}\ntables:\n{''.join(tables)}claims:\n{''.join(claims)}"
        (project.root / "papers" / f"p{paper}.yaml").write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="make the project here, to look at afterwards")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        project, _ = create_project(options.keep or Path(folder), empty=True)
        write_papers(project, options.cells // CELLS_A_PAPER)
        measure("Reading the paper files", steps.ingest_files, project)
        measure("The audit, with its tickets and snapshot", steps.settle_tickets, project)
        measure("A check with nothing changed", steps.check, project)
        with reading(project.warehouse) as reader:
            print(f"{reader.values('select count(*) from reported')[0]:,} cells gave:")
            for row in reader.rows("select check_name, count(*) as n from tickets group by all"):
                print(f"  {row['n']:,} tickets from {row['check_name']}")


if __name__ == "__main__":
    main()
