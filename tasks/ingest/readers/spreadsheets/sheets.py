"""Finds the table in a sheet, among titles and empty lines."""

import re

from tasks.ingest.cells import read_cell
from tasks.ingest.readers.printed import PrintedCell, PrintedRow, PrintedTable
from tasks.ingest.readers.spreadsheets.lines import Line, Sheet, refuse_too_many
from tasks.ingest.readers.spreadsheets.long import from_long
from tasks.project.levels import name_key
from tasks.project.problems import InputError, Problem

_NAME_HEADINGS = ("system", "model", "method", "name", "variant", "approach")

_DECIMAL_POINT = re.compile(r"(?<![\d.])(?![1-9]\d{0,2}\.\d{3}(?!\d))\d*\.\d+(?![.,]?\d)")
_DECIMAL_COMMA = re.compile(r"(?<![\d,])(?![1-9]\d{0,2},\d{3}(?!\d))\d+,\d+(?![.,]?\d)")
_THOUSANDS_OR_DECIMAL = re.compile(r"(?<![\d.,])[1-9]\d{0,2}([.,])\d{3}(?![.,]?\d)")


def sheet_table(sheet: Sheet, name: str) -> PrintedTable | None:
    titles, lines = _trimmed(sheet.lines, name)
    if len(lines) < 2:
        return None
    _settle_decimal_marks(lines[1:], sheet, name)
    two_lines = _has_subheadings(lines)
    table = from_long(lines[two_lines:], name) or _from_wide(lines, two_lines)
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
    refuse_too_many(len(columns) * sum(map(bool, filled)), name)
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


def _has_subheadings(lines: list[Line]) -> bool:
    """A merged heading is saved in its first column, over a second line of headings."""
    top, second = lines[0].fields, lines[1].fields
    in_words = all(text and read_cell(text).status == "text" for text in second[1:])
    return len(lines) > 2 and in_words and not (all(top) and second[0])


def _from_wide(lines: list[Line], two_lines: bool) -> PrintedTable:
    headings = [name_key(text) for text in lines[two_lines].fields]
    names = next((at for at, it in enumerate(headings) if it in _NAME_HEADINGS), 0)
    # Labels are read from the left, so the names go there if a number stands before them.
    if not two_lines and any(read_cell(text).digits for text in lines[1].fields[:names]):
        for line in lines:
            line.fields.insert(0, line.fields.pop(names))
    top = lines[0].fields
    rows = [PrintedRow([*map(PrintedCell, line.fields)], line.place) for line in lines]
    if two_lines:
        rows[0].cells = [PrintedCell(top[0])]
        for text in top[1:]:
            if text or len(rows[0].cells) == 1:
                rows[0].cells.append(PrintedCell(text))
            else:
                rows[0].cells[-1].columns += 1
    return PrintedTable(rows, header_rows=1 + two_lines)
