"""Finds the table in a sheet, among titles and empty lines, and makes a long one wide."""

import re
from dataclasses import dataclass

from tasks.ingest.cells import read_cell
from tasks.ingest.grids import LABEL_JOINER
from tasks.ingest.readers.printed import PrintedCell, PrintedRow, PrintedTable
from tasks.project.levels import name_key
from tasks.project.problems import InputError, Problem

MAX_CELLS = 2_000_000

_VALUE_HEADINGS = ("value", "score", "result", "mean")
_UNCERTAINTY_HEADINGS = ("uncertainty", "std", "stdev", "stddev", "sd", "se", "stderr", "±")
_COLUMN_HEADINGS = ("task", "benchmark", "dataset", "split", "metric", "measure", "column")

_DECIMAL_POINT = re.compile(r"(?<![\d.])(?![1-9]\d{0,2}\.\d{3}(?!\d))\d*\.\d+(?![.,]?\d)")
_DECIMAL_COMMA = re.compile(r"(?<![\d,])(?![1-9]\d{0,2},\d{3}(?!\d))\d+,\d+(?![.,]?\d)")
_THOUSANDS_OR_DECIMAL = re.compile(r"(?<![\d.,])[1-9]\d{0,2}([.,])\d{3}(?![.,]?\d)")


@dataclass
class Line:
    fields: list[str]
    place: str


@dataclass
class Sheet:
    lines: list[Line]
    name: str | None = None
    commas_separate: bool = False
    """Then a comma inside a number is not its locale's decimal mark."""


def too_many_cells(name: str) -> InputError:
    return InputError(Problem(f"It has over {MAX_CELLS:,} cells. Split it.", name))


def sheet_table(sheet: Sheet, name: str) -> PrintedTable | None:
    titles, lines = _trimmed(sheet.lines, name)
    if len(lines) < 2:
        if len(titles) > 1:
            message = "It has no columns. Separate them with commas, semicolons or tabs."
            raise InputError(Problem(message, name))
        return None
    _settle_decimal_marks(lines[1:], sheet, name)
    table = _from_long(lines, name) or _from_wide(lines)
    table.name, table.caption = sheet.name, " ".join(titles) or None
    return table


def _trimmed(typed: list[Line], name: str) -> tuple[list[str], list[Line]]:
    """The titles, and the table's lines with no empty row or column and no row twice."""
    filled = [{at for at, text in enumerate(line.fields) if text.strip()} for line in typed]
    left = min((min(places) for places in filled if places), default=0)
    full = max(map(len, filled), default=0)
    start = 0
    while start < len(typed) and _is_title(filled[start : start + 2], left, full):
        start += 1
    titles = [" ".join(" ".join(line.fields).split()) for line in typed[:start]]

    columns = sorted(set().union(*filled[start:]))
    if len(columns) * sum(map(bool, filled)) > MAX_CELLS:
        raise too_many_cells(name)
    lines: dict[tuple[str, ...], Line] = {}
    for line, places in zip(typed[start:], filled[start:], strict=True):
        fields = [" ".join(line.fields[at].split()) if at in places else "" for at in columns]
        if places:
            _refuse_overflow(line, next(iter(lines.values()), None), typed[start], name)
            lines.setdefault(tuple(fields), Line(fields, line.place))
    return [title for title in titles if title], list(lines.values())


def _is_title(this_and_next: list[set[int]], left: int, full: int) -> bool:
    places, *following = this_and_next
    stands_apart = following == [set()] and left in places and len(places) < min(full, 3)
    return places <= {left} or stands_apart


def _refuse_overflow(line: Line, earlier: Line | None, header: Line, name: str) -> None:
    """In a delimited file, a field too many has pushed numbers under the wrong headings."""
    delimited = line.place.startswith(":")
    if delimited and earlier and any(map(str.strip, line.fields[len(header.fields) :])):
        message = (
            f"This line has {len(line.fields)} fields and the header has {len(header.fields)}. "
            "Quote a field that holds the separator, such as a number with a decimal comma."
        )
        raise InputError(Problem(message, name + line.place))


def _settle_decimal_marks(lines: list[Line], sheet: Sheet, name: str) -> None:
    """Rewrites decimal commas as points. Refuses a 1,234 or a 1.234 that could be either."""
    numeric = [
        (line, at)
        for line in lines
        for at, text in enumerate(line.fields)
        if re.fullmatch(r"[-+−]?[\d.,]+%?", text) or read_cell(text).status != "text"
    ]
    texts = [line.fields[at] for line, at in numeric]
    commas = any(map(_DECIMAL_COMMA.search, texts)) or any(
        re.search(r"\.\d{3},", it) for it in texts
    )
    points = any(map(_DECIMAL_POINT.search, texts))
    for (line, at), text in zip(numeric, texts, strict=True):
        found = _THOUSANDS_OR_DECIMAL.search(text)
        if found and found[1] == ",":
            unsure = commas == points and (commas or not sheet.commas_separate)
        else:
            unsure = bool(found) and commas and not points
        if found and unsure:
            message = (
                f'The "{found[1]}" in "{text}" could mark decimals or thousands. Save the file '
                "with decimal points and no thousands separators."
            )
            raise InputError(Problem(message, name + line.place))
        if commas and not points:
            line.fields[at] = re.sub(r"\.(?=\d{3})", "", text).replace(",", ".")


def _from_wide(lines: list[Line]) -> PrintedTable:
    top, second = lines[0].fields, lines[1].fields
    rows = [PrintedRow([*map(PrintedCell, line.fields)], line.place) for line in lines]
    # A merged heading is saved in its first column, over a second line of headings.
    subheadings = all(second[1:]) and all(read_cell(text).status == "text" for text in second[1:])
    two_lines = len(lines) > 2 and subheadings and not (all(top[1:]) and top[0] and second[0])
    if two_lines:
        rows[0].cells = [PrintedCell(top[0])]
        for text in top[1:]:
            if text or len(rows[0].cells) == 1:
                rows[0].cells.append(PrintedCell(text))
            else:
                rows[0].cells[-1].columns += 1
    return PrintedTable(rows, header_rows=1 + two_lines)


def _from_long(lines: list[Line], name: str) -> PrintedTable | None:
    """A long table has one column of values, and others that say whose they are and of what."""
    header, *body = lines
    headings = [name_key(text) for text in header.fields]

    def places(names: tuple[str, ...]) -> list[int]:
        return [headings.index(each) for each in names if each in headings]

    values, across = places(_VALUE_HEADINGS), places(_COLUMN_HEADINGS)
    uncertainty = places(_UNCERTAINTY_HEADINGS)[:1]
    down = [at for at in range(len(headings)) if at not in (*values, *across, *uncertainty)]
    # With other scores beside it, `mean` is one column of a wide table.
    scored = any(re.fullmatch(r"\d*\.\d+%?", line.fields[at]) for line in body for at in down[1:])
    if len(values) != 1 or not across or not down or (scored and "metric" not in headings):
        return None

    columns: dict[str, None] = {}
    systems: dict[str, list[tuple[str, dict[str, str]]]] = {}
    for line in body:
        system, column = (
            LABEL_JOINER.join(filter(None, (line.fields[at] for at in part)))
            for part in (down, across)
        )
        if value := line.fields[values[0]]:
            columns[column] = None
            rows = systems.setdefault(system, [])
            # A second value for the same place starts another row of that name.
            if not rows or column in rows[-1][1]:
                rows.append((line.place, {}))
            spread = [line.fields[at] for at in uncertainty if line.fields[at]]
            rows[-1][1][column] = " ± ".join([value, *spread])
    if len(columns) * sum(map(len, systems.values())) > MAX_CELLS:
        raise too_many_cells(name)

    printed = [PrintedRow([PrintedCell(text) for text in ("", *columns)], header.place)]
    printed += [
        PrintedRow(
            [PrintedCell(system), *(PrintedCell(cells.get(it, "")) for it in columns)], place
        )
        for system, rows in systems.items()
        for place, cells in rows
    ]
    return PrintedTable(printed, header_rows=1, label_columns=1)
