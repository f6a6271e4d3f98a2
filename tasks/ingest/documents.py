"""A document's tables as grids, each under a name that no other of them has."""

from collections import Counter
from dataclasses import dataclass

from tasks.ingest.grids import Grid
from tasks.ingest.readers.printed import Document
from tasks.ingest.shaping import shape


@dataclass(frozen=True)
class NamedGrid:
    name: str
    anchor: str | None
    caption: str | None
    dataset: str | None
    grid: Grid


def named_grids(document: Document) -> list[NamedGrid]:
    """The second part of `Table 2` is `Table 2 #2`. Tables without a number are counted apart."""
    numbered = any(table.name for table in document.tables)
    uses: Counter[str] = Counter()
    grids = []
    for table in document.tables:
        grid = shape(table)
        if not any(row.cells for row in grid.rows):
            continue
        if table.name:
            # A table's id is one part of its cells' ids.
            name = table.name.replace("/", "∕")
        else:
            uses[""] += 1
            name = f"{'Unnumbered table' if numbered else 'Table'} {uses['']}"
        uses[name] += 1
        name += f" #{uses[name]}" if uses[name] > 1 else ""
        grids.append(NamedGrid(name, table.anchor, table.caption, table.dataset, grid))
    return grids
