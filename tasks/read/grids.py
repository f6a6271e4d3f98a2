"""Reads a table typed as Markdown, or pasted with tabs, into labelled rows and columns."""

import re
from dataclasses import dataclass, field, replace

from quality.labels import LABEL_JOINER
from tasks.read.cells import Cell, read_cell, typed_emphasis
from tasks.read.layout import LayoutLine, plain_layout
from tasks.read.typeset import Emphasis

MAX_LABEL_LENGTH = 500

_RULE = re.compile(r"[\s|:+=-]*[-=][\s|:+=-]*")
_UNESCAPED_BAR = re.compile(r"(?<!\\)\|")


class GridError(ValueError):
    """A typed grid is malformed at `line`."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


@dataclass(frozen=True)
class GridRow:
    """A labelled row of a grid, with its citations and the emphasis of its cells."""

    label: str
    cells: dict[str, Cell]
    """By column label. Empty cells are absent."""
    place: str
    """What follows its file's name in a location, such as `:12`."""
    cites: list[str] = field(default_factory=list)
    """Keys of the document's `references`, or addresses."""
    bold: frozenset[str] = frozenset()
    """The labels of the columns whose cells are bold."""
    underlined: frozenset[str] = frozenset()
    greyed: frozenset[str] = frozenset()
    rule_above: bool = field(default=False, compare=False)
    """Whether a rule across the table parts it from the row before."""
    label_parts: dict[str, str] = field(default_factory=dict, compare=False)
    """The text of each column that the label is made of, blank or not, by the column's heading."""
    line: int = field(default=0, compare=False)
    """The number of the line that prints it, in its grid's `layout`."""
    starts: dict[str, int] = field(default_factory=dict, compare=False)
    """By column label, the printed column in which each of its cells starts."""


@dataclass(frozen=True)
class Grid:
    """A table whose rows and columns each have a distinct label."""

    columns: list[str]
    rows: list[GridRow]
    layout: list[LayoutLine] = field(default_factory=list, compare=False, repr=False)


def grid_row(
    label: str, cells: dict[str, Cell], place: str, cites: list[str], emphases: dict[str, Emphasis]
) -> GridRow:
    """Make a row from the emphasis of each of its cells, by column label."""
    bold, underlined, greyed = (
        frozenset(column for column, emphasis in emphases.items() if style in emphasis)
        for style in (Emphasis.BOLD, Emphasis.UNDERLINE, Emphasis.GREY)
    )
    return GridRow(label, cells, place, cites, bold, underlined, greyed)


def read_grid(text: str, label_columns: int = 1, first_line: int = 0) -> Grid:
    lines = [
        (number, line)
        for number, line in enumerate(text.split("\n"), first_line)
        if line.strip(" \t|") and not _RULE.fullmatch(line)
    ]
    if len(lines) < 2:
        raise GridError(
            "A grid needs a header line and a row. Write it under `grid: |`.", first_line
        )
    tabbed = not any("|" in line for _, line in lines[:2])
    fields = [(number, _split(line, tabbed)) for number, line in lines]
    (header_line, header), *body = fields
    # With no leading bar, a blank first header cell was stripped as indentation. Put it back.
    if not lines[1][1].lstrip().startswith("|") and all(
        len(row) == len(header) + 1 for _, row in body
    ):
        header = ["", *header]

    columns = [_label(typed, header_line) for typed in header[label_columns:]]
    _check_columns(columns, header_line)
    rows: dict[str, GridRow] = {}
    above: list[str] = []
    commas: dict[str | None, tuple[str, int]] = {}
    starts = {column: at for at, column in enumerate(columns, label_columns)}
    for at, (number, row) in enumerate(body, 1):
        if len(row) != len(header) and not (tabbed and len(row) < len(header)):
            raise GridError(
                f"This row has {len(row)} cells and the header has {len(header)}. "
                "Give every row a bar for each column, also around empty cells.",
                number,
            )
        above = _label_parts(row[:label_columns], above, number)
        label = LABEL_JOINER.join(filter(None, above))
        printed = zip(columns, row[label_columns:], strict=False)
        cells = {column: read_cell(typed) for column, typed in printed if typed}
        emphases = {column: typed_emphasis(cell.text) for column, cell in cells.items()}
        read = grid_row(label, cells, f":{number}", [], emphases)
        earlier = rows.setdefault(label, replace(read, line=at, starts=starts))
        if earlier.cells != cells:
            raise GridError(
                f'Two different rows are labelled "{label}". Give each its own label, or set '
                "`label_columns` if the label spans several columns.",
                number,
            )
        commas |= {cell.comma: (cell.text, number) for cell in cells.values()}
    _check_commas(commas)
    return Grid(columns, list(rows.values()), plain_layout([header, *(row for _, row in body)]))


def _split(line: str, tabbed: bool) -> list[str]:
    if tabbed:
        return [typed.strip() for typed in line.rstrip().split("\t")]
    fields = _UNESCAPED_BAR.split(line.strip())
    inner = fields[0 if fields[0] else 1 : None if fields[-1] else -1]
    return [typed.replace("\\|", "|").strip() for typed in inner]


def _label(typed: str, line: int) -> str:
    if len(typed) > MAX_LABEL_LENGTH:
        raise GridError(f"A label is over {MAX_LABEL_LENGTH} characters. Shorten it.", line)
    return " ".join(typed.replace("**", "").split())


def _label_parts(fields: list[str], above: list[str], line: int) -> list[str]:
    """A row's label columns. Blank ones on the left continue the group above."""
    parts = [_label(typed, line) for typed in fields]
    if not any(parts):
        raise GridError("This row has no label. Name it in the first column.", line)
    blanks = next(at for at, part in enumerate(parts) if part)
    return above[:blanks] + parts[blanks:]


def _check_columns(columns: list[str], line: int) -> None:
    if not columns:
        raise GridError(
            "The header has no column of values. Separate columns with | or with tabs, and put a "
            "title in `caption`.",
            line,
        )
    if "" in columns:
        raise GridError("A column has no label. Name it in the header.", line)
    if len(set(columns)) < len(columns):
        twice = next(column for column in columns if columns.count(column) > 1)
        raise GridError(f'Two columns are labelled "{twice}". Give each its own label.', line)


def _check_commas(examples: dict[str | None, tuple[str, int]]) -> None:
    if "decimal" in examples and "either" in examples:
        (ambiguous, line), (decimal, _) = examples["either"], examples["decimal"]
        raise GridError(
            f'Beside "{decimal}", the comma in "{ambiguous}" could mark decimals or thousands. '
            "Write decimals with a point.",
            line,
        )
