"""A source's table with its loaded cells, in which the names in sentences are looked up."""

from dataclasses import dataclass

from tasks.read.document import PrintedTable
from tasks.read.grids import Grid
from warehouse.rows.papers import CellRow


@dataclass(frozen=True, eq=False)
class LoadedTable:
    """A table of a paper's source, with the meanings that its cells were given."""

    name: str
    """As the document numbers it: `Table 2`."""
    id: str
    """Its cells' `table_id`. A paper file may have given it one of its own."""
    printed: PrintedTable
    grid: Grid
    cells: dict[str, dict[str, CellRow]]
    """By row label and then column label, in the table's order. Empty cells are absent."""
