"""Divides a paper's tables among pages, and reads one page's with their verdicts and tickets."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote

from remeasure.web.grids import CELLS, TABLES, Grid, grids
from warehouse.reader import Reader, Row

BOXES_A_PAGE = 3000
# A table's caption and frame take as long to render as this many of its boxes.
_BOXES_A_TABLE = 30
_FEWEST_LINES = 5

_FLAGGED = """
    with flagged as (
        select finding_key, len(cells) as spread,
            unnest(if(len(cells) > 0, cells, [subject])) as cell_id
        from internal.findings
    )
    select position, cells.table_id, ticket_id, tickets.status
    from flagged
    join internal.cells using (cell_id)
    join internal.tickets using (finding_key)
    where cells.source_id = ? and tickets.status <> 'resolved'
    -- Of a cell's tickets, the one that covers the fewest cells is the most about it.
    order by tickets.status = 'dismissed', spread nulls first, ticket_id
"""
_CELLS = f"""
    select cells.*, verdict, reason
    from ({CELLS} where source_id = $1 and position in (select unnest($2::integer[]))) as cells
    left join internal.cell_verdicts using (cell_id)
    order by position
"""
_LINES = """
    with wanted as (
        select unnest($2::varchar[]) as table_id, unnest($3::integer[]) as start,
            unnest($4::integer[]) as stop
    ),
    lines as (from internal.printed_lines join wanted using (table_id) where source_id = $1),
    headings as (
        select table_id, unnest(headings::integer[]) as number
        from lines where start > 0 and number >= start and number < stop
    )
    from lines
    where (number >= start and number < stop) or role = 'header'
        or (table_id, number) in (select (table_id, number) from headings)
    order by number
"""
_FROM_PROSE = """
    select position from internal.cells where source_id = ? and table_id is null order by position
"""


@dataclass(frozen=True)
class Part:
    """The lines of one table that are on one page. Nearly always, that is all of them."""

    table: Row
    """A row of `TABLES`. Values from prose have one too, whose `table_id` is None."""
    lines: range
    page: int

    @property
    def name(self) -> str:
        return self.table["table_id"] or "In the text"

    @property
    def title(self) -> str:
        """As the paper numbers it, where it does."""
        return self.table["name"] or self.name

    @property
    def anchor(self) -> str:
        """An element's id. Browsers match it as it is, so it needs no second quoting in a link."""
        return quote(self.name, safe="").replace("-", "%2D").replace("%20", "-")


class PaperTables:
    """A paper's tables in their printed order, and the tickets on their cells."""

    def __init__(self, reader: Reader, source_id: str) -> None:
        self._reader, self._source_id = reader, source_id
        tables = reader.rows(f"{TABLES} order by position nulls first, first_cell", [source_id])
        self._from_prose = reader.values(_FROM_PROSE, source_id)
        if count := len(self._from_prose):
            listed = {"lines": count, "cells": count, "width": 2}
            tables.append(dict.fromkeys(("table_id", "name", "caption")) | listed)
        self.parts = list(_parts(tables))
        self.pages = self.parts[-1].page if self.parts else 1
        self._tickets: dict[int, Row] = {}
        self.ticket_ids: dict[str | None, set[str]] = {}
        """By table, the open and accepted tickets on its cells."""
        for it in reader.rows(_FLAGGED, source_id):
            self._tickets.setdefault(it["position"], it)
            if it["status"] != "dismissed":
                self.ticket_ids.setdefault(it["table_id"], set()).add(it["ticket_id"])

    def on_page(self, page: int) -> list[tuple[Part, Grid]]:
        parts = [it for it in self.parts if it.page == page]
        printed = [it for it in parts if it.table["table_id"] is not None]
        lines = self._reader.rows(
            _LINES,
            self._source_id,
            [it.table["table_id"] for it in printed],
            [it.lines.start for it in printed],
            [it.lines.stop for it in printed],
        )
        positions = [box[-1] for line in lines for box in json.loads(line["boxes"])]
        for part in parts[len(printed) :]:
            positions += self._from_prose[part.lines.start : part.lines.stop]
        cells = self._reader.rows(
            _CELLS, self._source_id, [it for it in positions if it is not None]
        )
        for cell in cells:
            ticket = self._tickets.get(cell["position"], {})
            cell["ticket_id"], cell["ticket_status"] = ticket.get("ticket_id"), ticket.get("status")
        found = grids(cells, [it.table for it in printed], lines)
        by_table = {it.first["table_id"]: it for it in found}
        return [(it, grid) for it in parts if (grid := by_table.get(it.table["table_id"]))]


def _parts(tables: list[Row]) -> Iterator[Part]:
    """Fill pages in order. Only a table that is too long for a page of its own is divided."""
    page, used = 1, 0
    for table in tables:
        most = max(BOXES_A_PAGE // table["width"], _FEWEST_LINES)
        for start in range(0, table["lines"], most):
            lines = range(start, min(start + most, table["lines"]))
            size = len(lines) * table["width"] + _BOXES_A_TABLE
            if used and (start or used + size > BOXES_A_PAGE):
                page, used = page + 1, 0
            used += size
            yield Part(table, lines, page)
