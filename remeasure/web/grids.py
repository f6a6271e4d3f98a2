"""Puts cells back into the tables that they were read from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from quality.wording import joined
from remeasure.web.table_layout import HtmlRow, Line, arrange
from warehouse.reader import Reader, Row
from warehouse.rows.layouts import StoredBox

MOST_COLUMNS = 40
MOST_TABLES = 8
AT_ISSUE = "at issue"
_MOST_ROWS = 16
_TABLE = "coalesce(table_id, cell_id)"

CELLS = """
    select source_id, cell_id, paper_id, document, table_id, caption, row_label, column_label,
        position, text, second_hand, location
    from internal.cells
"""
TABLES = """
    with footnotes as (
        select source_id, table_id, list(text order by position) as footnotes
        from internal.table_footnotes where source_id in $1 group by all
    )
    from internal.printed_tables left join footnotes using (source_id, table_id)
    where source_id in $1
"""


@dataclass
class Grid:
    """A table for display, or a part of one. `widgets.grid` shows it as it is printed."""

    first: Row
    """The first cell, which carries the table's id, caption and source."""
    columns: list[str] = field(default_factory=list)
    rows: dict[str, dict[str, Row]] = field(default_factory=dict)
    """Its cells by row label, then by column label."""
    left_out: int = 0
    """How many of its cells are not shown."""
    table: Row | None = None
    """Its row of `TABLES`. None for values from prose."""
    lines: list[Line] = field(default_factory=list)
    cells: dict[int, Row] = field(default_factory=dict)
    """By position."""
    hidden: set[int] = field(default_factory=set)
    """The printed columns that are not shown."""

    def keep(self, rows: Sequence[str], columns: Sequence[str]) -> None:
        """Show only these rows and columns, with their labels and the headings above them."""
        before = self._count()
        self.columns = list(columns)
        self.rows = {
            label: {it: self.rows[label][it] for it in columns if it in self.rows[label]}
            for label in rows
        }
        labels = {position: cell["row_label"] for position, cell in self.cells.items()}
        kept = {it.number for it in self.lines if self.rows.keys() & map(labels.get, it.cells())}
        headings = {number for it in self.lines if it.number in kept for number in it.headings}
        self.lines = [
            line
            for line in self.lines
            if line.role == "header"
            or line.number in kept
            or line.number in headings
            # A line with no cell may hold the rest of a long name, or the deviations of a row.
            or (line.role == "body" and not line.cells() and line.number - 1 in kept)
        ]
        wanted = set(columns)
        covered: dict[bool, set[int]] = {True: set(), False: set()}
        for line in self.lines:
            for places, box in line.placed():
                if box.cell in self.cells:
                    covered[(self.cells[box.cell]["column_label"] or "") in wanted].update(places)
        self.hidden |= covered[False] - covered[True]
        self.left_out += before - self._count()

    def _count(self) -> int:
        return sum(
            box.cell is not None and not self.hidden.issuperset(places)
            for line in self.lines
            for places, box in line.placed()
        )

    def html_rows(self) -> list[HtmlRow]:
        return arrange(self.lines, self.cells, self.hidden)

    @property
    def width(self) -> int:
        return (self.table["width"] if self.table else 2) - len(self.hidden)

    @property
    def lines_below(self) -> int:
        """How many lines follow the last one that is shown."""
        return self.table["lines"] - self.lines[-1].number - 1 if self.table else 0


def grids(
    cells: Iterable[Row], tables: Iterable[Row] = (), lines: Iterable[Row] = ()
) -> list[Grid]:
    """Group ordered cells by table, given the tables' rows of `TABLES` and `printed_lines`.

    Values from prose have no table. Those of one file are listed together, a row each.
    """
    found: dict[tuple[str, str | None], Grid] = {}
    for cell in cells:
        if not (grid := found.get(key := _key(cell))):
            grid = found[key] = Grid(cell)
        grid.rows.setdefault(cell["row_label"], {})[cell["column_label"] or ""] = cell
        grid.cells[cell["position"]] = cell
    for table in tables:
        if grid := found.get(_key(table)):
            grid.table = table
    for line in lines:
        if grid := found.get(_key(line)):
            grid.lines.append(Line.of(line))
    for grid in found.values():
        grid.lines = grid.lines or _listed(grid.cells.values())
        grid.columns = _columns(grid)
    return list(found.values())


def _key(row: Row) -> tuple[str, str | None]:
    return row["source_id"], row["table_id"]


def _listed(cells: Iterable[Row]) -> list[Line]:
    def box(text: str, position: int | None = None) -> StoredBox:
        return StoredBox(text, 1, False, "", position)

    return [
        Line(
            number,
            "body",
            [box(joined(": ", it["row_label"], it["caption"])), box(it["text"], it["position"])],
        )
        for number, it in enumerate(cells)
    ]


def _columns(grid: Grid) -> list[str]:
    """The column labels, from left to right."""
    starts = {
        grid.cells[box.cell]["column_label"] or "": places.start
        for line in grid.lines
        for places, box in line.placed()
        if box.cell in grid.cells
    }
    return sorted(starts, key=starts.__getitem__)


def grids_around(reader: Reader, marks: Mapping[str, str]) -> list[Grid]:
    """The tables that hold these cells. A large one is cut down to what lies nearest to them."""
    holders = reader.rows(
        f"select cell_id, source_id, {_TABLE} as name from internal.cells where cell_id in ?"
        " order by source_id, position",
        list(marks),
    )
    # Only MOST_TABLES are shown, so tables with a flagged cell come first.
    holders.sort(key=lambda it: not marks[it["cell_id"]].endswith(AT_ISSUE))
    tables = list(dict.fromkeys((it["source_id"], it["name"]) for it in holders))[: MOST_TABLES + 1]
    if not tables:
        return []
    sources, names = map(list, zip(*tables, strict=True))
    cells = reader.rows(
        f"{CELLS} where source_id in ? and {_TABLE} in ? order by position", sources, names
    )
    found = grids(
        (
            cell | {"mark": marks.get(cell["cell_id"])}
            for table in tables
            for cell in cells
            if (cell["source_id"], cell["table_id"] or cell["cell_id"]) == table
        ),
        reader.rows(TABLES, sources),
        reader.rows(
            "from internal.printed_lines where source_id in ? and table_id in ? order by number",
            *(sources, names),
        ),
    )
    for grid in found:
        places = [
            (label, column)
            for label, row in grid.rows.items()
            for column, cell in row.items()
            if cell["mark"]
        ]
        rows, columns = map(set, zip(*places, strict=True))
        grid.keep(
            nearest(list(grid.rows), rows, _MOST_ROWS),
            nearest(grid.columns, columns, MOST_COLUMNS),
        )
    return found


def nearest(labels: list[str], marked: set[str], most: int) -> list[str]:
    places = [at for at, label in enumerate(labels) if label in marked][: 4 * most]
    by_distance = sorted(range(len(labels)), key=lambda at: min(abs(at - it) for it in places))
    kept = set(by_distance[: max(most, len(places))])
    # To say that one row is not shown takes as much room as the row.
    bounds = kept | {-1, len(labels)}
    return [it for at, it in enumerate(labels) if at in kept or {at - 1, at + 1} <= bounds]
