"""Finds the elements that are tables, and reads their rows, spans, rules and captions."""

import re
from collections.abc import Iterator
from itertools import takewhile

from tasks.read.cells import read_cell
from tasks.read.document import PrintedCell, PrintedRow, PrintedTable
from tasks.read.html.text import Element, TextRenderer, emphasis_inside, is_hidden, kinds, place_of
from tasks.read.running_text import TABLE_NOTE
from tasks.read.typeset import Emphasis

TABLE = {"table", "ltx_tabular"}
_ROW_GROUP = {"thead", "tbody", "tfoot", "ltx_thead", "ltx_tbody", "ltx_tfoot", "form"}
_NO_TABLES_INSIDE = {
    *("ltx_equation", "ltx_equationgroup", "ltx_eqn_table", "ltx_authors", "ltx_title"),
    *("ltx_listing", "ltx_float_algorithm", "ltx_picture", "nav", "navbox", "highlighttable"),
    "template",
}
_ROW_TAG = re.compile(r"<tr(?![\w-])|<span(?=[^<>]{0,200}\bltx_tr\b)", re.IGNORECASE)
_ROW_OR_PASSAGE_TAG = re.compile(
    r"<(?:tr|p|li|div|span|h[1-6]|figcaption|caption)(?![\w-])", re.IGNORECASE
)
_LAST_COUNTED_LINE = 65_535
CAPTION = {"figcaption", "caption", "ltx_caption"}
_NUMBERED = re.compile(
    r"(table|tab\.|figure|fig\.) ?([A-Z]?\.?\d+(?:\.\d+)*[a-z]?|[IVXL]+\b)[:.|\s]*", re.I
)
_RULE_ABOVE = {"ltx_border_t", "ltx_border_tt", "ltx_border_T", "ltx_border_t_dashed"}
_RULE_BELOW = {"ltx_border_b", "ltx_border_bb", "ltx_border_B", "ltx_border_b_dashed"}


def with_line_numbers(page: str) -> str:
    """Write its line into each row's and passage's tag, since the parser stops at 65,535."""
    tags = _ROW_TAG if page.count("\n") < _LAST_COUNTED_LINE else _ROW_OR_PASSAGE_TAG
    return "\n".join(
        tags.sub(rf"\g<0> data-line={number} ", line) if tags.search(line) else line
        for number, line in enumerate(page.split("\n"), 1)
    )


def find_tables(root: Element) -> list[PrintedTable]:
    tables: list[PrintedTable] = []
    pending = [root]
    while pending:
        element = pending.pop()
        kind = kinds(element)
        if kind & _NO_TABLES_INSIDE:
            continue
        if kind & TABLE and not is_layout(element):
            tables += filter(None, [_read_table(element)])
        else:
            pending += element.iterchildren("*", reversed=True)
    return tables


def _rows(table: Element) -> Iterator[Element]:
    # A foot may be typed before the body that it is shown under.
    for child in sorted(table.iterchildren("*"), key=lambda it: it.tag == "tfoot"):
        if kinds(child) & _ROW_GROUP:
            yield from _rows(child)
        elif kinds(child) & {"tr", "ltx_tr"}:
            yield child


def _cells(row: Element) -> list[Element]:
    return [cell for cell in row.iterchildren("*") if kinds(cell) & {"td", "th", "ltx_td"}]


def is_layout(table: Element) -> bool:
    """Whether the table only positions other content, such as tables set side by side."""
    inner = (it for it in table.iterdescendants("table", "span") if kinds(it) & TABLE)
    return table.get("role") == "presentation" or sum(map(_cell_boundaries, inner)) > max(
        2 * _cell_boundaries(table), 1
    )


def _cell_boundaries(table: Element) -> int:
    return sum(max(len(_cells(row)) - 1, 0) for row in _rows(table))


def _read_table(element: Element) -> PrintedTable | None:
    lines = list(_rows(element))
    rows, pictures, footnotes = _read_rows(lines)
    table = PrintedTable(
        rows, anchor=element.get("id"), footnotes=footnotes + _notes_under(element)
    )
    is_figure = _describe(table, element)
    if "ltx_tabular" not in kinds(element):
        # LaTeXML's header cells are its own guess, so they are not trusted.
        table.header_rows = _marked_header_rows(lines)
    texts = [cell.text for row in rows for cell in row.cells if cell.text]
    numbers = sum(read_cell(text).value is not None for text in texts)
    if pictures > (len(texts) if table.name else numbers) or not (len(rows) > 1 or numbers):
        return None
    if table.name:
        return table
    ruled = any(row.rule_above for row in rows)
    if is_figure:
        return table if ruled and not pictures and 4 * numbers >= len(texts) else None
    return table if ruled or numbers or table.header_rows or table.caption else None


def _marked_header_rows(lines: list[Element]) -> int | None:
    """Count the header rows that the markup declares.

    Return None if the last of them spans columns, since more headings may follow in the body.
    """

    def is_header(line: Element) -> bool:
        in_head = next(line.iterancestors()).tag == "thead"
        return in_head or all(
            cell.tag == "th" or not TextRenderer().text(cell) for cell in _cells(line)
        )

    header = list(takewhile(is_header, lines))
    if not 0 < len(header) < len(lines):
        return None
    # A heading across the whole table opens the first group of rows.
    if len(header) > 1 and len(_cells(header[-1])) == 1:
        header.pop()
    is_open = any(_span(cell, "colspan") > 1 for cell in _cells(header[-1]))
    return None if is_open else len(header)


def _read_rows(lines: list[Element]) -> tuple[list[PrintedRow], int, list[str]]:
    """Return the rows, the number of cells that hold only a picture, and the cells' footnotes."""
    rows = []
    footnotes: list[str] = []
    pictures = spanned_until = 0
    closed = False
    for at, line in enumerate(lines):
        elements = [cell for cell in _cells(line) if not is_hidden(cell)]
        cells = []
        name = ""
        row_style = emphasis_inside(line, Emphasis.NONE)
        for element in elements:
            renderer = TextRenderer(style=row_style)
            text = renderer.text(element)
            footnotes += [note.text for note in renderer.footnotes]
            pictures += renderer.has_picture and not text
            # With rowspan=0, a cell reaches the end.
            down = _span(element, "rowspan") or len(lines)
            across, emphasis = _span(element, "colspan") or 1, renderer.emphasis
            bold, underline = Emphasis.BOLD in emphasis, Emphasis.UNDERLINE in emphasis
            grey = Emphasis.GREY in emphasis
            cells.append(PrintedCell(text, across, down, renderer.cites, bold, underline, grey))
            if len(cells) == 1 and not text:
                name = " ".join(renderer.cited_names)
        if cells and not cells[0].text and any(cell.text for cell in cells):
            # A row that has only a citation is named by it.
            cells[0].text = name
        opened = bool(elements) and all(kinds(it) & _RULE_ABOVE for it in elements)
        parent = line.getparent()
        regrouped = (
            at > 0 and parent is not lines[at - 1].getparent() and "ltx_tr" not in kinds(line)
        )
        ruled = ((opened or closed) and at >= spanned_until) or regrouped
        rows.append(PrintedRow(cells, place_of(line), ruled))
        closed = bool(elements) and all(kinds(it) & _RULE_BELOW for it in elements)
        spanned_until = max([spanned_until, *(at + cell.rows for cell in cells)])
    return rows, pictures, footnotes


def _notes_under(table: Element) -> list[str]:
    """The text after a table in its float, or else a marked paragraph right after the table."""
    holder = next((it for it in table.iterancestors() if "ltx_table" in kinds(it)), None)
    if holder is None:
        after = takewhile(lambda it: it.tag == "p", table.itersiblings("*"))
        return list(takewhile(TABLE_NOTE.match, (TextRenderer(True).text(it) for it in after)))
    notes = []
    for outer in takewhile(lambda it: it is not holder, [table, *table.iterancestors()]):
        for sibling in outer.itersiblings("*"):
            if any(kinds(it) & TABLE for it in sibling.iter("table", "span")):
                break
            if not any(kinds(it) & CAPTION for it in sibling.iter("*")):
                items = [it for it in sibling.iter("li", "span") if "ltx_item" in kinds(it)]
                notes += [TextRenderer(is_prose=True).text(it) for it in items or [sibling]]
    return [note for note in notes if len(note.split()) > 2]


def _span(cell: Element, attribute: str) -> int:
    typed = re.match(r" *([0-9]{1,6})", cell.get(attribute, ""))
    found = typed or re.search(rf"ltx_{attribute}_([0-9]{{1,6}})", cell.get("class", ""))
    return int(found[1]) if found else 1


def _describe(table: PrintedTable, element: Element) -> bool:
    """Fills in the name, caption and anchor. True if it is part of a figure."""
    texts: list[str] = []
    is_figure = False
    for holder, caption in _captions(element):
        renderer = TextRenderer()
        text = renderer.text(caption)
        table.footnotes += [note.text for note in renderer.footnotes]
        numbered = _NUMBERED.match(text)
        texts.insert(0, text[numbered.end() :] if numbered else text)
        if numbered:
            is_figure = numbered[1].lower().startswith("fig")
            if not is_figure:
                table.name = f"Table {numbered[2]}"
                table.anchor = holder.get("id") or table.anchor
            break
    table.caption = " ".join(filter(None, texts)) or _stray_caption(element)
    return is_figure


def _stray_caption(table: Element) -> str | None:
    """LaTeXML sometimes closes a float after its caption, and sets its table in the next block."""
    parent = table.getparent()
    before = parent.getprevious() if parent is not None and parent[0] is table else None
    if before is not None and "ltx_table" in kinds(before) and len(before) == 1:
        return TextRenderer().text(before[0]) if kinds(before[0]) & CAPTION else None
    return None


def _captions(table: Element) -> Iterator[tuple[Element, Element]]:
    """Yield (captioned element, caption), from the table itself outwards."""
    for caption in table.iterchildren("caption"):
        yield table, caption
    for holder in table.iterancestors():
        if not kinds(holder) & {"figure", "ltx_table", "ltx_figure", "ltx_minipage"}:
            continue
        parts = list(_figure_parts(holder, {table, *table.iterancestors()}))
        captions = [part for part in parts if kinds(part) & CAPTION]
        if captions and table in parts:
            # Captions all stand above their tables or all below, as the first one does.
            ordered = parts if parts[0] is captions[0] else parts[::-1]
            earlier = [part for part in ordered[: ordered.index(table)] if part in captions]
            yield holder, earlier[-1] if earlier else captions[-1]
    before = table.getprevious()
    if before is not None and before.tag in ("p", "h2", "h3", "h4", "h5", "h6"):
        text = TextRenderer().text(before)
        if (found := _NUMBERED.match(text)) and found[0].rstrip()[-1] in ":.|":
            yield table, before


def _figure_parts(holder: Element, around_table: set[Element]) -> Iterator[Element]:
    """Yield a figure's own captions and its tables, in order."""
    for child in holder.iterchildren("*"):
        kind = kinds(child)
        if kind & CAPTION or (kind & TABLE and not is_layout(child)):
            yield child
        elif child.tag != "figure":
            yield from _figure_parts(child, around_table)
        elif child in around_table:
            yield from (it for it in _figure_parts(child, around_table) if it in around_table)
