"""Makes a long table, with one value a line, wide."""

import re

from tasks.ingest.grids import LABEL_JOINER
from tasks.ingest.readers.printed import PrintedCell, PrintedRow, PrintedTable
from tasks.ingest.readers.spreadsheets.lines import Line, refuse_too_many
from tasks.project.levels import name_key

_VALUE_HEADINGS = ("value", "score", "result", "mean")
_UNCERTAINTY_HEADINGS = ("uncertainty", "std", "stdev", "stddev", "sd", "se", "stderr", "±")
_COLUMN_HEADINGS = ("task", "benchmark", "dataset", "split", "metric", "measure", "column")
_REMARK_HEADINGS = ("note", "notes", "remark", "remarks", "comment", "comments")


def from_long(lines: list[Line], name: str) -> PrintedTable | None:
    """A long table has one column of values, and others that say whose they are and of what."""
    header, *body = lines
    headings = [name_key(text) for text in header.fields]

    def places(names: tuple[str, ...]) -> list[int]:
        return [headings.index(each) for each in names if each in headings]

    values, across = places(_VALUE_HEADINGS), places(_COLUMN_HEADINGS)
    uncertainty = places(_UNCERTAINTY_HEADINGS)[:1]
    taken = (*values, *across, *uncertainty, *places(_REMARK_HEADINGS))
    down = [at for at in range(len(headings)) if at not in taken]
    # With other scores beside it, `mean` is one column of a wide table.
    scored = any(re.fullmatch(r"\d*\.\d+%?", line.fields[at]) for line in body for at in down[1:])
    if len(values) != 1 or not across or not down or (scored and "metric" not in headings):
        return None

    spellings: dict[str, str] = {}
    columns: dict[str, None] = {}
    systems: dict[str, list[tuple[str, dict[str, str]]]] = {}
    for line in body:
        system, column = (
            LABEL_JOINER.join(filter(None, (line.fields[at] for at in part)))
            for part in (down, across)
        )
        system, column = (spellings.setdefault(it.casefold(), it) for it in (system, column))
        if value := line.fields[values[0]]:
            columns[column] = None
            rows = systems.setdefault(system, [])
            # A second value for the same place starts another row of that name.
            if not rows or column in rows[-1][1]:
                rows.append((line.place, {}))
            spread = [line.fields[at] for at in uncertainty if line.fields[at]]
            rows[-1][1][column] = " ± ".join([value, *spread])
    refuse_too_many(len(columns) * sum(map(len, systems.values())), name)

    printed = [PrintedRow([PrintedCell(text) for text in ("", *columns)], header.place)]
    printed += [
        PrintedRow(
            [PrintedCell(system), *(PrintedCell(cells.get(it, "")) for it in columns)], place
        )
        for system, rows in systems.items()
        for place, cells in rows
    ]
    return PrintedTable(printed, header_rows=1, label_columns=1)
