"""Reads one tabular: its column description, then its rows and cells with their spans."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

from tasks.read.document import PrintedCell, PrintedRow
from tasks.read.latex.macros import Macro
from tasks.read.latex.siunitx import as_printed
from tasks.read.latex.text import TABULARS, TextRenderer, skip_row_spacing
from tasks.read.latex.tokens import Stream, Token, as_typed
from tasks.read.typeset import Emphasis

_ROW_ENDS = ("\\\\", "\\tabularnewline", "\\cr", "\\crcr")
_PAGE_PARTS = ("\\endfirsthead", "\\endhead", "\\endfoot", "\\endlastfoot")
_TABU_WIDTH = re.compile(r"(to|spread)\b.*")
_KEYED_SPAN = re.compile(r"cell\{([\d,]+)\}\{([\d,]+)\}=\{([^{}]*[rc]=\d[^{}]*)\}")
_TALLEST_SPAN = 500
_MOST_STEPS = 2000


@dataclass
class Column:
    """What the description of one column does to its cells."""

    is_math: bool = False
    is_bold: bool = False
    is_hidden: bool = False
    siunitx_options: str | None = None
    """None unless it is one of siunitx's columns of numbers."""
    separator: str = ""
    """What is printed between the column before and this one, as in `r@{.}l`."""
    suffix: list[Token] = field(default_factory=list)


@dataclass(frozen=True)
class Definitions:
    """What the rest of the paper defines that a tabular needs."""

    column_types: dict[str, Macro]
    cited_names: dict[str, str]
    siunitx_options: str = ""
    """What `\\sisetup` has set where the tabular stands."""


@dataclass
class Tabular:
    """The content of one tabular environment, which may or may not be a table."""

    rows: list[PrintedRow]
    pictures: int
    options: list[Token]
    footnotes: list[str]


@dataclass
class _Slot:
    """One typed cell. It is covered if a cell that spans rows or columns takes its place."""

    text: str
    renderer: TextRenderer
    is_covered: bool = False


@dataclass
class _Row:
    place: str
    ruled: bool = False
    slots: dict[int, _Slot] = field(default_factory=dict)
    """By first column."""


def read_tabular(name: str, body: list[Token], definitions: Definitions) -> Tabular:
    stream = Stream(body)
    if name.endswith("tabu") and stream.match(_TABU_WIDTH):
        while stream and stream.peek() != "{":
            stream.single()
    signature = TABULARS[name]
    arguments = stream.arguments(signature)
    description = arguments[signature.rindex("m")]
    keys = as_typed(description + arguments[-1]).replace(" ", "")
    is_keyed = name.endswith(("tblr", "booktabs"))
    columns = read_columns(
        _colspec(description) if is_keyed else description, definitions.column_types
    )
    rows = [_read_row(cells, columns, definitions, name == "array") for cells in _split(stream)]
    if is_keyed:
        _apply_keys(rows, keys)
    _mark_rules(rows, everywhere=bool(re.search("hv?lines", keys)))
    _resolve_spans(rows)
    pictures = sum(
        slot.renderer.has_picture and not slot.text for row in rows for slot in row.slots.values()
    )
    printed = [PrintedRow(list(_cells(row)), row.place, row.ruled) for row in rows]
    while printed and not any(cell.text or cell.cites for cell in printed[-1].cells):
        printed.pop()
    notes = [
        it.text for row in rows for slot in row.slots.values() for it in slot.renderer.footnotes
    ]
    return Tabular(printed, pictures, arguments[0], notes)


def _colspec(keys: list[Token]) -> list[Token]:
    """The column description among tabularray's keys."""
    stream = Stream(keys)
    while stream:
        if re.search(r"colspec *= *$", stream.pop().text):
            return stream.argument()
    return [] if "=" in re.sub(r"\[.*?\]", "", as_typed(keys)) else keys


def _split(stream: Stream) -> list[list[list[Token]]]:
    """Rows of cells. A longtable's heads and feet for later pages are left out."""
    head: list[list[list[Token]]] | None = None
    rows: list[list[list[Token]]] = []
    cells: list[list[Token]] = [[]]
    depth = 0
    while stream:
        token = stream.pop()
        text = token.text
        depth += (text in ("{", "\\begin")) - (text in ("}", "\\end"))
        if depth > 0 or not (text == "&" or text in _ROW_ENDS or text in _PAGE_PARTS):
            cells[-1].append(token)
            continue
        # An empty token keeps the line number of the cell's end.
        cells[-1].append(token._replace(text=""))
        if text == "&":
            cells.append([])
            continue
        skip_row_spacing(stream)
        rows.append(cells)
        cells = [[]]
        if text in _PAGE_PARTS:
            head = rows if head is None and text.endswith("head") else head
            rows = []
    return [*(head or []), *rows, cells]


def _read_row(
    cells: list[list[Token]], columns: list[Column], definitions: Definitions, math: bool
) -> _Row:
    end = next((token for token in reversed(cells[0]) if token.line), Token(""))
    row = _Row(f"{end.file}:{end.line}")
    at = 0
    previous = None
    is_bold_row = False
    options = definitions.siunitx_options
    for tokens in cells:
        column = columns[at] if at < len(columns) else Column()
        is_own = not any(token.text == "\\multicolumn" for token in tokens)
        style = Emphasis.BOLD if is_bold_row or (column.is_bold and is_own) else Emphasis.NONE
        renderer = TextRenderer(definitions.cited_names, style=style, siunitx_options=options)
        text = renderer.text(tokens, math or (column.is_math and is_own))
        is_bold_row |= renderer.bolds_row
        # siunitx leaves a cell in braces as it is typed.
        is_number = is_own and column.siunitx_options is not None
        if is_number and not re.match(r"\{[^}]*\d", as_typed(tokens)):
            text = as_printed(text, f"{options},{column.siunitx_options}")
        if is_own and column.suffix and text[-1:].isdigit():
            text += TextRenderer().text(column.suffix)
        if is_own and column.is_hidden:
            text = ""
        width = 1 if renderer.covers else renderer.columns
        adjoins = previous and (previous.text[-1:].isdigit() or column.separator == ".")
        if previous and adjoins and column.separator and is_own and text[:1].isdigit():
            previous.text += f" ± {text}" if column.separator == "±" else column.separator + text
            previous.renderer.columns += width
        else:
            row.slots[at] = _Slot(text, renderer)
            previous = row.slots[at] if is_own else None
        at += width
    first = next((slot for slot in row.slots.values() if slot.text or slot.renderer.cites), None)
    if first and not first.text and any(slot.text for slot in row.slots.values()):
        # A row that has only a citation is named by it.
        first.text = first.renderer.names(first.renderer.cites)
    return row


def _apply_keys(rows: list[_Row], keys: str) -> None:
    """tabularray may give spans and rules before the table: `cell{1}{2}={c=3}{}, hline{2}={}`."""
    for tops, lefts, typed in _KEYED_SPAN.findall(keys):
        sizes = dict(re.findall(r"([rc])=(\d{1,4})", typed))
        for top, left in product(_numbers(tops), _numbers(lefts)):
            if 0 < top <= len(rows) and (slot := rows[top - 1].slots.get(left - 1)):
                slot.renderer.rows = int(sizes.get("r", 1))
                slot.renderer.columns = int(sizes.get("c", 1))
                slot.renderer.covers = True
    for listed in re.findall(r"hline\{([^{}]*)\}(?!=\{\d+-\d+\}\{)", keys):
        for top in _numbers(listed):
            if 0 < top <= len(rows):
                rows[top - 1].ruled = True


def _numbers(listed: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,6}", listed)[:_TALLEST_SPAN]]


def _mark_rules(rows: list[_Row], everywhere: bool) -> None:
    used = {at for row in rows for at, slot in row.slots.items() if slot.text}
    for row in rows:
        first = row.slots[0].renderer
        spans = first.ruled_columns
        pieced = bool(spans) and all(any(at in span for span in spans) for at in used)
        row.ruled |= everywhere or first.ruled or pieced


def _resolve_spans(rows: list[_Row]) -> None:
    """Extend each \\multirow over blank cells only, since its count is often inexact."""
    for top, row in enumerate(rows):
        for left, slot in list(row.slots.items()):
            renderer = slot.renderer
            step = -1 if renderer.rows < 0 else 1
            wanted = min(abs(renderer.rows), _TALLEST_SPAN)
            renderer.rows = 1
            if slot.is_covered or not slot.text:
                continue
            if renderer.covers:
                renderer.columns = min(renderer.columns, max(row.slots) + 1 - left)
                for beside in _slots_under(row, left + 1, renderer.columns - 1) or []:
                    beside.is_covered = True
            blanks = _blanks(rows, top, left, step, wanted)
            for covered in (blank for line in blanks for blank in line):
                covered.is_covered = True
            renderer.rows = len(blanks) + 1
            if step < 0 and blanks:
                upper = rows[top - len(blanks)].slots
                upper[left], row.slots[left] = slot, upper[left]


def _blanks(rows: list[_Row], top: int, left: int, step: int, wanted: int) -> list[list[_Slot]]:
    width = rows[top].slots[left].renderer.columns
    found: list[list[_Slot]] = []
    before_rule = None
    for at in range(top + step, top + step * wanted, step):
        under = _slots_under(rows[at], left, width) if 0 <= at < len(rows) else None
        if not under or any(slot.text or slot.is_covered for slot in under):
            return found[:before_rule]
        if before_rule is None and rows[max(at, at - step)].ruled:
            before_rule = len(found)
        found.append(under)
    # A header's count is often raised to centre it, which does not take it into the body.
    return found[:before_rule] if top == 0 else found


def _slots_under(row: _Row, left: int, width: int) -> list[_Slot] | None:
    """The cells in these columns, or None unless whole cells fill them exactly."""
    slots = []
    at = left
    while at < left + width and at in row.slots:
        slots.append(row.slots[at])
        at += row.slots[at].renderer.columns
    return slots if at == left + width else None


def _cells(row: _Row) -> Iterator[PrintedCell]:
    for slot in row.slots.values():
        if not slot.is_covered:
            renderer = slot.renderer
            columns = 1 if renderer.covers and not slot.text else renderer.columns
            bold, underline, grey = (
                it in renderer.emphasis for it in (Emphasis.BOLD, Emphasis.UNDERLINE, Emphasis.GREY)
            )
            yield PrintedCell(
                slot.text, columns, renderer.rows, renderer.cites, bold, underline, grey
            )


def read_columns(description: list[Token], types: dict[str, Macro]) -> list[Column]:
    stream = Stream(description)
    columns: list[Column] = []
    upcoming = Column()
    for _ in range(_MOST_STEPS):
        token = stream.single()
        letter = token.text
        if not letter or len(stream.stack) > _MOST_STEPS:
            break
        if letter in types:
            stream.push(types[letter].use(token, stream))
        elif letter == "*":
            count, repeated = stream.arguments("mm")
            if re.fullmatch("[0-9]{1,3}", as_typed(count)):
                stream.push(repeated * int(as_typed(count)))
        elif letter == ">":
            opening = as_typed(stream.argument())
            upcoming.is_math |= "$" in opening or "\\(" in opening
            upcoming.is_bold |= "\\bf" in opening
            upcoming.is_hidden |= "\\setbox" in opening or "\\@gobble" in opening
        elif letter == "<":
            closing = stream.argument()
            if columns:
                columns[-1].suffix = [it for it in closing if it.text in ("\\%", "\\times")]
        elif letter in ("@", "!"):
            separator = TextRenderer().text(stream.argument())
            upcoming.separator = (
                separator if separator in (".", "±", "/", "×", "·", "–") else upcoming.separator
            )
        elif letter.isalpha():
            options = as_typed(stream.optional() or [])
            stream.arguments({"D": "mmm", "w": "mm", "W": "mm"}.get(letter, ""))
            if letter == "S" or (letter in "QX" and re.search(r"\bsi\b", options)):
                upcoming.siunitx_options = options
            columns.append(upcoming)
            upcoming = Column()
        elif letter in ("{", "["):
            stream.until("}" if letter == "{" else "]")
    return columns
