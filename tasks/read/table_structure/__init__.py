"""Infers which cells of a printed table are headers, row labels and values."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from quality.labels import LABEL_JOINER
from tasks.read.cells import Cell, read_cell
from tasks.read.document import PrintedTable
from tasks.read.grids import MAX_LABEL_LENGTH, Grid, GridRow, grid_row
from tasks.read.layout import Box, LayoutLine
from tasks.read.table_structure.cell_grid import (
    GridCell,
    Line,
    emphasis_of,
    to_cell_grid,
    without_blank_lines,
)
from tasks.read.table_structure.headers import (
    column_paths,
    holds_values,
    is_title_row,
    opening_header_length,
    shared_label,
)
from tasks.read.table_structure.labels import column_kind, count_label_columns, row_names
from tasks.read.table_structure.printed_layout import layout_of
from tasks.read.table_structure.sections import Section, cut_sections, move_first_group_into_body
from tasks.read.typeset import Emphasis

_LONGEST_TITLE = 60


def infer_grid(table: PrintedTable) -> Grid:
    """Label every value of a table. Labels that are missing or repeated are numbered."""
    lines = to_cell_grid(table.rows)
    if lines is None:
        return _unlabelled(table)
    labels = table.label_columns
    width = len(lines[0].boxes) if lines else 0
    # A column in which no cell starts is only spacing.
    kept = [
        at for at in range(width) if at < (labels or 0) or any(line.starts(at) for line in lines)
    ]
    if len(kept) < width:
        lines = [line.columns(kept) for line in lines]
    if table.header_rows is None:
        header, body = _split_header(without_blank_lines(lines))
    else:
        header, body = lines[: table.header_rows], without_blank_lines(lines[table.header_rows :])
    if not (body and kept):
        return Grid([], [])
    header_length = header[-1].number + 1 if header else 0
    header, body = move_first_group_into_body(header, body)

    columns: dict[str, None] = {}
    rows: list[GridRow] = []
    sections: list[Section] = []
    panels = _panels(header, body) if labels is None else [(0, header, body)]
    for left, panel_header, panel in panels:
        count = count_label_columns(panel_header, panel) if labels is None else labels
        count = min(count, len(kept))
        # A size that tells two rows apart is still a reported number.
        numeric_labels = [
            at for at in range(1, count) if labels is None and column_kind(panel, at) == "number"
        ]
        for section in cut_sections(panel_header, panel, count, guess=labels is None):
            if section.lines:
                sections.append(section)
                wraps = table.header_rows is None
                rows += _rows(section, count, numeric_labels, columns, wraps, left)
    distinct = _distinct([row.label for row in rows])
    named = [replace(row, label=label) for row, label in zip(rows, distinct, strict=True)]
    return Grid(list(columns), named, layout_of(lines, header_length, sections))


def _split_header(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    wide = bool(lines) and len(lines[0].boxes) > 1
    titles = next((at for at, line in enumerate(lines) if not (wide and is_title_row(line))), 0)
    if titles == 1 and not lines[1].ruled and lines[0].boxes[0] is not lines[0].boxes[1]:
        # The top line of a corner heading, unless more such lines head groups further down.
        titles = int(any(map(is_title_row, lines[2:])))
    grouped = titles > 0 and any(map(is_title_row, lines[titles:-1]))
    if grouped and holds_values(lines[titles]) and not lines[titles + 1].ruled:
        return [], lines
    end = titles + opening_header_length(lines[titles:])
    header, body = lines[titles:end], lines[end:]
    if not header or any(map(is_title_row, body[:-1])):
        return header, lines[:titles] + body
    short = [line for line in lines[:titles] if len(line.boxes[0].text) <= _LONGEST_TITLE]
    return short + header, body


def _panels(header: list[Line], body: list[Line]) -> Iterator[tuple[int, list[Line], list[Line]]]:
    """Split a table that is printed in side-by-side panels, as in Model, Acc, Model, Acc.

    Yields each panel's first column, its header and its body.
    """
    width = len(body[0].boxes)
    corner = header[-1].boxes[0].text if header else None
    starts = [0]
    if corner != "" and column_kind(body, 0) == "text":
        starts += [
            at
            for at in range(2, width - 1)
            if (header[-1].boxes[at].text == corner if header else at % 2 == width % 2 == 0)
            and column_kind(body, at) == "text"
            and column_kind(body, at - 1) == "number"
        ]
    if len(starts) == 1:
        yield 0, header, body
        return
    for start, stop in pairwise([*starts, width]):
        kept = list(range(start, stop))
        if lines := without_blank_lines([line.columns(kept) for line in body]):
            yield start, [line.columns(kept) for line in header], lines


def _rows(
    section: Section,
    labels: int,
    numeric_labels: list[int],
    columns: dict[str, None],
    wraps: bool,
    left: int,
) -> Iterator[GridRow]:
    """Yield a section's rows, and add the labels of its columns to `columns`.

    `left` is the table's column at which the section's panel starts.
    """
    paths = _paths(section, labels, wraps)
    places = [*numeric_labels, *range(labels, len(paths))]
    titles = _distinct([LABEL_JOINER.join(paths[at]) for at in places])
    title_at = dict(zip(places, titles, strict=True))
    headings = _distinct([LABEL_JOINER.join(path) for path in paths[:labels]])
    taken = dict.fromkeys(titles)
    columns.update(taken)
    for line, name in zip(section.lines, row_names(section.lines, labels), strict=True):
        cells: dict[str, Cell] = {}
        emphases: dict[str, Emphasis] = {}
        starts: dict[str, int] = {}
        for box, group in groupby(places, key=line.boxes.__getitem__):
            spanned = list(group)
            if not (box.text and line.starts(spanned[0])):
                continue
            title = title_at[spanned[0]]
            if len(spanned) > 1:
                shared = shared_label([paths[at] or [title_at[at]] for at in spanned])
                title = title if shared in cells or shared in taken else shared
                columns[title] = None
            cells[title], emphases[title] = box.cell, box.emphasis
            starts[title] = left + spanned[0]
        parts = _texts(name) or _ticked(line, paths)
        cites = dict.fromkeys(key for box in (*name, *line.boxes) for key in box.cites)
        label = LABEL_JOINER.join(section.groups + parts)
        row = grid_row(label, cells, line.place, list(cites), emphases)
        label_parts = {heading: box.text for heading, box in zip(headings, name, strict=True)}
        yield replace(
            row, rule_above=line.ruled, label_parts=label_parts, line=line.number, starts=starts
        )


def _paths(section: Section, labels: int, wraps: bool) -> list[list[str]]:
    width = len(section.lines[0].boxes)
    first, *later = (column_paths(header, labels, width, wraps) for header in section.headers)
    if not later:
        return first
    # A later heading that spans columns keeps the first header's lowest headings under it.
    lowest = section.headers[-1][-1].boxes
    for at, box in enumerate(lowest):
        if not later[0][at]:
            later[0][at] = first[at]
        elif sum(beside is box for beside in lowest[max(at - 1, 0) : at + 2]) > 1:
            later[0][at] += first[at][-1:]
    return later[0]


def _texts(boxes: list[GridCell]) -> list[str]:
    return [box.text.lstrip("•∙●▪ ") or box.text for box in dict.fromkeys(boxes) if box.text]


def _ticked(line: Line, paths: list[list[str]]) -> list[str]:
    """Name an unnamed row of an ablation after its ticked columns."""
    has = [
        path[-1] for box, path in zip(line.boxes, paths, strict=True) if path and box.cell.ticked
    ]
    return [" + ".join(has)] if has else []


def _unlabelled(table: PrintedTable) -> Grid:
    """Numbers each row's cells in the order printed, where their columns cannot be worked out."""
    rows = [
        grid_row(
            f"#{number}",
            {f"#{at}": read_cell(it.text) for at, it in enumerate(row.cells, 1) if it.text.strip()},
            row.place,
            [key for cell in row.cells for key in cell.cites],
            {f"#{at}": emphasis_of(it) for at, it in enumerate(row.cells, 1) if it.text.strip()},
        )
        for number, row in enumerate(table.rows, 1)
    ]
    starts = {f"#{at + 1}": at for at in range(max(len(row.cells) for row in table.rows))}
    rows = [replace(row, line=number, starts=starts) for number, row in enumerate(rows)]
    layout = [LayoutLine([Box(it.text, emphasis_of(it)) for it in row.cells]) for row in table.rows]
    return Grid(list(starts), rows, layout)


def _distinct(labels: list[str]) -> list[str]:
    uses: dict[str, int] = {}
    distinct: dict[str, None] = {}
    for at, whole in enumerate(labels, 1):
        label = whole[: MAX_LABEL_LENGTH - 10] or f"#{at}"
        unique = label
        while unique in distinct:
            uses[label] = uses.get(label, 1) + 1
            unique = f"{label} #{uses[label]}"
        distinct[unique] = None
    return list(distinct)
