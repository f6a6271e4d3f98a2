"""Pivots a long table, with one value a line, into a wide one."""

from dataclasses import replace

from quality.labels import LABEL_JOINER
from tasks.read.cells import read_cell
from tasks.read.document import PrintedCell, PrintedRow, PrintedTable
from tasks.read.spreadsheets.lines import Line, heading_key, refuse_too_many

_VALUE_HEADINGS = ("value", "score", "result", "mean")
_UNCERTAINTY_HEADINGS = ("uncertainty", "std", "stdev", "stddev", "sd", "se", "stderr", "±")
_COLUMN_HEADINGS = ("task", "benchmark", "dataset", "split", "metric", "measure", "column")
_INDEX_HEADINGS = ("seed", "run", "fold", "step", "epoch", "size")
_REMARK_HEADINGS = ("note", "notes", "remark", "remarks", "comment", "comments")


def from_long(lines: list[Line], name: str) -> PrintedTable | None:
    """A long table has one column of values, and others that say whose they are and of what."""
    header, *body = lines
    headings = [heading_key(text) for text in header.fields]

    def places(names: tuple[str, ...]) -> list[int]:
        return [headings.index(each) for each in names if each in headings]

    values, across = places(_VALUE_HEADINGS), places(_COLUMN_HEADINGS)
    uncertainty = places(_UNCERTAINTY_HEADINGS)[:1]
    taken = (*values, *across, *uncertainty, *places(_REMARK_HEADINGS))
    others = [at for at in range(len(headings)) if at not in taken]
    scores = [
        at
        for at in others[1:]
        if headings[at] not in _INDEX_HEADINGS
        and any(read_cell(it.fields[at]).digits for it in body)
    ]
    down = [at for at in others if at not in scores]
    # With other scores beside it, `mean` is one column of a wide table.
    if len(values) != 1 or not across or not down or (scores and "metric" not in headings):
        return None

    spellings: dict[str, str] = {}
    columns: dict[str, None] = {}
    systems: dict[str, list[tuple[str, dict[str, PrintedCell]]]] = {}
    for line in body:
        system, column = (
            LABEL_JOINER.join(filter(None, (line.fields[at] for at in part)))
            for part in (down, across)
        )
        system, column = (spellings.setdefault(it.casefold(), it) for it in (system, column))
        if value := line.fields[values[0]]:
            rows = systems.setdefault(system, [])
            # A second value for the same place starts another row of that name.
            if not rows or column in rows[-1][1]:
                rows.append((line.place, {}))
            text = _with_spread(value, [line.fields[at] for at in uncertainty])
            cells = {column: replace(line.cell(values[0]), text=text)}
            cells |= {column + LABEL_JOINER + header.fields[at]: line.cell(at) for at in scores}
            rows[-1][1].update(cells)
            columns |= dict.fromkeys(cells)
    refuse_too_many(len(columns) * sum(map(len, systems.values())), name)

    printed = [PrintedRow([PrintedCell(text) for text in ("", *columns)], header.place)]
    printed += [
        PrintedRow(
            [PrintedCell(system), *(cells.get(it) or PrintedCell("") for it in columns)], place
        )
        for system, rows in systems.items()
        for place, cells in rows
    ]
    return PrintedTable(printed, header_rows=1, label_columns=1)


def _with_spread(value: str, spreads: list[str]) -> str:
    """Append the spread if both are numbers. One seed's spread is saved as NaN or a dash."""
    for spread in map(read_cell, spreads):
        if spread.value is not None and read_cell(joined := f"{value} ± {spread.value:f}").digits:
            return joined
    return value
