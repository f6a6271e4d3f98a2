"""Builds tables of invented scores, and runs the arithmetic check on them."""

import random
from statistics import fmean

from quality.checks.arithmetic_mismatch import check_tables
from quality.checks.arithmetic_mismatch.paper_tables import (
    PaperTable,
    PrintedCell,
    PrintedDelta,
    Summary,
)
from quality.checks.base import Flagged, Passed, Skipped
from quality.statistics.arithmetic import rounding_tolerance
from tasks.extract.deltas import deltas_in
from tasks.extract.summaries import find_summaries
from tasks.read.grids import read_grid

TASKS = ["A", "B", "C", "D", "E"]


def markdown(lines):
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def scores(formula=fmean, heading="Avg.", rows=6, seed=0, tasks=TASKS):
    """The result is computed before rounding, as a paper's is."""
    chance, lines = random.Random(seed), [["", *tasks, heading]]
    for row in range(rows):
        values = [chance.uniform(20, 90) for _ in tasks]
        lines.append([f"S{row}", *(f"{it:.1f}" for it in (*values, formula(values)))])
    return lines


def spoiled(lines, row, by, column=-1):
    lines = [list(line) for line in lines]
    lines[row + 1][column] = f"{float(lines[row + 1][column]) + by:.1f}"
    return lines


def turned(lines):
    return [list(line) for line in zip(*lines, strict=True)]


def summarized(name, lines, caption):
    grid = read_grid(markdown(lines))
    cells = [
        PrintedCell(
            f"p/{name}/{row.label}/{column}",
            *(row.label, column, cell.text, cell.digits),
            None if cell.value is None else float(cell.value),
            None if cell.value is None else float(rounding_tolerance(cell.value)),
            *([float(it) for it in cell.parts], cell.unit, cell.status, "p.md", False),
        )
        for row in grid.rows
        for column, cell in row.cells.items()
    ]
    summaries = [Summary(**vars(it)) for it in find_summaries(grid)]
    deltas = [
        PrintedDelta(
            f"p/{name}/{it.row}/{it.column}", it.layout, it.text, it.digits, it.unit, it.score
        )
        for it in deltas_in(name, grid, caption)
    ]
    return PaperTable("p", name, caption, cells, summaries, deltas)


def results(*tables, caption=""):
    named = [summarized(f"t{at}", lines, caption) for at, lines in enumerate(tables)]
    return check_tables("p", named)


def alarms(*tables, caption=""):
    found = results(*tables, caption=caption)
    return [it for it in found if isinstance(it, Flagged) and it.severity != "info"]


def outcomes(lines, caption=""):
    names = {Passed: "passed", Skipped: "skipped", Flagged: "ticket"}
    found = results(lines, caption=caption)
    return [getattr(it, "severity", None) or names[type(it)] for it in found]


def weighted(values):
    return sum(value * weight for value, weight in zip(values, (5, 1, 1, 2, 1), strict=True)) / 10


def add_table(lab, lines, entry=""):
    lab.write("t.md", markdown([lines[0], ["-"] * len(lines[0]), *lines[1:]]))
    assert lab.command("add", "t.md").status == 0
    if entry:
        lab.edit("papers/t.yaml", "from: Table 1", f"from: Table 1\n    {entry}")
    assert lab.check() == ""
