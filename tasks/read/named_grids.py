"""Turns a document's tables into labelled grids, and gives each a unique name."""

from collections import Counter
from dataclasses import dataclass

from tasks.read.cell_context import settle_cells
from tasks.read.document import PrintedTable
from tasks.read.grids import Grid
from tasks.read.program_output import pivot_harness_table, without_index
from tasks.read.table_structure import infer_grid


@dataclass(frozen=True)
class NamedGrid:
    """A labelled grid, its name within its document, and the printed table that it came from."""

    name: str
    grid: Grid
    printed: PrintedTable
    position: int | None = None
    """Its place among its document's tables. None for a table that is typed in a paper file."""


def named_grids(tables: list[PrintedTable]) -> list[NamedGrid]:
    """The second part of `Table 2` is `Table 2 #2`. Tables without a number are counted apart."""
    unnamed = "Unnumbered table" if any(table.name for table in tables) else "Table"
    uses: Counter[str] = Counter()
    grids: list[NamedGrid] = []
    for table in tables:
        grid = grid_of(table)
        if not any(row.cells for row in grid.rows):
            continue
        uses[""] += not table.name
        # A table's name is one part of its cells' ids, which slashes separate.
        name = table.name.replace("/", "∕") if table.name else f"{unnamed} {uses['']}"
        uses[name] += 1
        name += f" #{uses[name]}" * (uses[name] > 1)
        grids.append(NamedGrid(name, grid, table, len(grids)))
    return grids


def grid_of(table: PrintedTable) -> Grid:
    if table.label_columns is None:
        table = pivot_harness_table(without_index(table))
    grid = infer_grid(table)
    settle_cells(grid, [table.caption or "", *table.footnotes])
    return grid
