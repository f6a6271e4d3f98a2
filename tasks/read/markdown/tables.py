"""Finds pipe, aligned, HTML and LaTeX tables, and the tab-separated ones that browsers copy."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import dropwhile, groupby, pairwise, takewhile

from tasks.read.cells import Cell, read_cell
from tasks.read.document import PrintedCell, PrintedRow, PrintedTable
from tasks.read.markdown.aligned import aligned_tables
from tasks.read.markdown.text import FORMULA, rendered, with_formulas_rendered

_MARGIN = re.compile(r"^\s*(?:>+(?=[\s|])\s*)*(?:[-*+] +(?=\|))?")
_FIELD = re.compile(r"((?:\\.|`[^`]*`|[^|])*+)\|")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_RULE = re.compile(r"[\s|:]*-[\s|:+-]*")
_CAPTION = re.compile(r"[*_]*Table (?:[A-Z]\.)?\w{1,4}(?:\.\d+)*[*_]*[:.]")
_PANDOC_CAPTION = re.compile(r"(?:[Tt]able)?: +(?=\S)")
_BULLET = re.compile(r"[-*+•◦·]|\d+[.)]")
_NOTE = re.compile(r"\s*(?:[†‡§¶]|\\\*|<sup>|[*_]*Notes?[:.])")
_FLOAT_EDGE = re.compile(r"\s*(?:\\(?:begin|end)\{table\*?\}(?:\[\w*!?\w*\])?|\\centering|\$\$)\s*")
_LATEX_CAPTION = re.compile(r"\s*\\caption\{(.*)\}\s*")
# A tabular may hold others, but no paragraph. Nougat sometimes breaks off in the middle of one.
_TABULAR = re.compile(
    r"\\begin\{(?P<name>tabular[*xy]?|longtable|tblr"
    # Its rules tell a table from a matrix.
    r"|array(?=\}(?:(?!\\end\{array\})[\s\S]){0,2000}?\\(?:hline|toprule|midrule)))\}"
    r"(?P<content>(?:\\begin\{tabular\}.{0,500}?\\end\{tabular\}"
    r"|(?!\\end\{(?P=name)\}|\n\n(?![^\n]*(?:&|\\(?:end|hline|\w+rule))))[\s\S])*+)"
    r"(?P<end>\\end\{(?P=name)\})?"
)
_LINES_OF_NOTES = 12
_FARTHEST_CAPTION = 4
_MOST_HEADER_ROWS = 3
# A comment, a group's name or a blank line may stand between two rows of one table.
_MOST_LINES_BETWEEN_ROWS = 2


@dataclass
class _Line:
    number: int
    fields: list[str]


def find_tables(body: str, name: str, gaps: list[str]) -> list[PrintedTable]:
    """Return the tables of `body`, and add what cannot be read to `gaps`."""
    body = _TERMINAL_COLOUR.sub("", body)
    lines = body.split("\n")
    placed = list(aligned_tables(lines, _cell))
    taken = {at for _, extent in placed for at in extent}
    rest = ["" if at in taken else line for at, line in enumerate(lines)]
    barred = _tables(rest, "|", _barred_fields, _after_rule, gaps)
    tabbed = _tables(rest, "\t", _tabbed, _with_header, gaps)
    for rows in barred:
        for row in rows[1:]:
            row.fields = _with_bars_rejoined(row.fields, len(rows[0].fields))
    for typed, cell in ((barred, _cell), (tabbed, PrintedCell)):
        placed += [(_printed(it, cell), range(it[0].number - 1, it[-1].number)) for it in typed]
    if "<table" in body:
        from tasks.read.html import tables_in_markup

        placed += [(it, _html_extent(it, lines)) for it in tables_in_markup(body, name)]
    captions = _Captions(lines)
    placed.sort(key=lambda it: _first_line(it[0]))
    for table, extent in placed:
        last = extent.stop
        table.caption = table.caption or captions.of(extent.start + 1, last)
        under = dropwhile(_CAPTION.match, filter(str.strip, lines[last : last + _LINES_OF_NOTES]))
        table.footnotes += [rendered(it.strip()).text for it in takewhile(_NOTE.match, under)]
    found = [table for table, _ in placed]
    return found + list(_latex_tables(body, lines, gaps, named=not found))


def _html_extent(table: PrintedTable, lines: list[str]) -> range:
    first, last = _first_line(table) - 1, int(table.rows[-1].place[1:]) - 1
    start = next((at for at in range(first, -1, -1) if "<table" in lines[at]), first)
    end = next((at for at in range(last, len(lines)) if "</table" in lines[at]), last)
    return range(start, end + 1)


def _latex_tables(
    body: str, lines: list[str], gaps: list[str], named: bool
) -> Iterator[PrintedTable]:
    """Read the tabulars that converters such as Nougat write into Markdown.

    They come last, and take their captions' numbers only if no other table is numbered by order.
    """
    if not _TABULAR.search(body):
        return
    from tasks.read.latex.tabulars import Definitions, read_tabular
    from tasks.read.latex.tokens import tokenize

    # A \caption is found like Pandoc's, which is a line that starts with a colon.
    around = [_LATEX_CAPTION.sub(r": \1", it) for it in lines]
    captions = _Captions(["" if _FLOAT_EDGE.fullmatch(it) else it for it in around])
    line, counted = 1, 0
    for found in _TABULAR.finditer(body):
        line, counted = line + body.count("\n", counted, found.start()), found.start()
        if not found["end"]:
            gaps.append(f"Line {line} starts a tabular that never ends. It is left out.")
            continue
        # A bare % in Markdown is a per cent sign, and no comment.
        typed = tokenize(re.sub(r"(?<!\\)%", r"\\%", found["content"]))
        tokens = [token._replace(line=token.line + line - 1) for token in typed]
        if rows := read_tabular(found["name"], tokens, Definitions({}, {})).rows:
            table = PrintedTable(rows, caption=captions.of(line, line + found[0].count("\n")))
            if named and (number := _CAPTION.match(table.caption or "")):
                table.name = number[0].rstrip(":.")
            yield table
        else:
            gaps.append(f"Line {line} starts a tabular in which no row can be read.")


def _cell(source: str) -> PrintedCell:
    """A cell that is a number in a formula is read as that number. Other formulas stay as typed."""
    as_typed = rendered(source)
    if not FORMULA.search(source) or read_cell(as_typed.text).status != "text":
        return as_typed
    typeset = rendered(with_formulas_rendered(source))
    return as_typed if read_cell(typeset.text).status == "text" else typeset


def _first_line(table: PrintedTable) -> int:
    return int(table.rows[0].place.removeprefix(":"))


def _printed(lines: list[_Line], cell: Callable[[str], PrintedCell]) -> PrintedTable:
    rows = [PrintedRow([*map(cell, line.fields)], f":{line.number}") for line in lines]
    width = len(rows[0].cells)
    texts = [[it.text for it in row.cells] for row in rows]
    depth = 1
    while depth < min(_MOST_HEADER_ROWS, len(rows) - 1) and _is_subheading(texts, depth):
        depth += 1
    for row, lower in zip(rows[: depth - 1], texts[1:], strict=False):
        _spread_over_blanks(row.cells, lower)
    for row, own in zip(rows[depth:], texts[depth:], strict=True):
        # A group's name stands alone, or a converter has copied it into every column.
        is_copied = len(set(own)) == 1 and read_cell(own[0]).status == "text"
        if is_copied and len(own) == 2:
            is_copied = any(read_cell(it[-1]).digits for it in texts[depth:] if it)
        if len(own) == 1 or is_copied:
            row.cells = row.cells[:1]
            row.cells[0].columns = width
    return PrintedTable(rows, header_rows=depth)


def _is_subheading(texts: list[list[str]], at: int) -> bool:
    """Whether row `at` is more of the header, for which Markdown allows only one row."""
    above, row, *below = texts[at - 1 :]
    if len(row) != len(above) or len(set(filter(None, row))) < 2:
        return False
    scored = [
        column
        for column in range(1, len(row))
        if any(read_cell(it[column]).digits for it in below if column < len(it))
    ]
    cells = [read_cell(row[column]) for column in scored if row[column]]
    in_words = bool(cells) and all(it.status == "text" and not _has_decimal(it) for it in cells)
    has_no_label = row[0] in ("", above[0])
    repeats = any(left and left == right for left, right in pairwise(above[1:]))
    has_blanks = any(_is_blank_heading(above[column]) and row[column] for column in scored)
    if in_words:
        is_varied = len({it.text for it in cells}) > 1
        return has_no_label or not any(above) or (is_varied and (repeats or has_blanks))
    # Headings such as 1, 5 and 10 for the number of shots.
    are_counts = bool(cells) and all(it.text.isdecimal() for it in cells)
    return are_counts and has_no_label and (repeats or (has_blanks and any(above[1:])))


def _has_decimal(cell: Cell) -> bool:
    return bool(re.match(r"\W*\d+\.\d", cell.text))


def _is_blank_heading(text: str) -> bool:
    """pymupdf4llm and pandas make up a name for a heading that is blank."""
    return bool(re.fullmatch(r"|Col\d+|Unnamed: \d+\w*", text))


def _spread_over_blanks(headings: list[PrintedCell], lower: list[str]) -> None:
    """Repeat each heading in the blank cells to its right, which it was merged with."""
    for heading in headings:
        heading.text = "" if _is_blank_heading(heading.text) else heading.text
    # Where the lower headings come in equal groups, a heading may be anywhere over its group.
    names = [text for text in lower[1:] if text]
    if len(names) == len(set(names)) or next((it.text for it in headings[-len(names) :]), ""):
        for at in range(2, len(headings)):
            if not headings[at].text and lower[at] and lower[at - 1]:
                headings[at].text = headings[at - 1].text


def _tables(
    lines: list[str],
    separator: str,
    split: Callable[[str], list[str]],
    tables_in: Callable[[list[_Line], list[str]], Iterator[list[_Line]]],
    gaps: list[str],
) -> list[list[_Line]]:
    tables: list[list[_Line]] = []
    for separated, group in groupby(enumerate(lines, 1), key=lambda it: separator in it[1]):
        if not separated:
            continue
        block = [_Line(number, split(line)) for number, line in group]
        if tables and _continues_table(tables[-1], block):
            between = range(tables[-1][-1].number + 1, block[0].number)
            tables[-1] += [_Line(at, [text]) for at in between if (text := lines[at - 1].strip())]
            tables[-1] += block
        else:
            tables += tables_in(block, gaps)
    return tables


def _continues_table(table: list[_Line], block: list[_Line]) -> bool:
    """Whether `block` has no header, and is more rows of the table just above it."""
    first = block[0]
    cells = [read_cell(text) for text in first.fields[1:]]
    return (
        first.number - table[-1].number <= _MOST_LINES_BETWEEN_ROWS + 1
        and len(first.fields) == len(table[0].fields)
        and not any(map(_is_rule, block))
        and any(it.status == "fail" or (it.digits and "." in it.text) for it in cells)
    )


def _is_rule(line: _Line) -> bool:
    return bool(_RULE.fullmatch("|".join(line.fields))) and all(line.fields)


def _barred_fields(line: str) -> list[str]:
    line = _MARGIN.sub("", line).strip()
    fields = [text.strip() for text in _FIELD.findall(f"{line}|")]
    return fields[line.startswith("|") : -1 if line.endswith("|") and not fields[-1] else None]


def _with_bars_rejoined(fields: list[str], width: int) -> list[str]:
    """Undo the split at a bar that is part of a cell, which moves numbers under other headings."""
    fields = list(fields)
    at = 0
    while len(fields) > width and at + 1 < len(fields):
        text, rest = fields[at], "".join(fields[at + 1 :])
        is_open = text.count("[[") > text.count("]]") or text.count("\\(") > text.count("\\)")
        in_formula = text.count("$") % 2 and "$" in rest and not re.match(r"\$[\d.,]+$", text)
        if is_open or in_formula:
            fields[at : at + 2] = [f"{text}|{fields[at + 1]}"]
        else:
            at += 1
    label = fields[: len(fields) - width + 1] if len(fields) > width else []
    values = [read_cell(text) for text in fields[len(label) :]]
    in_words = all(text and read_cell(text).status == "text" for text in label)
    if label and in_words and values and all(it.digits for it in values):
        return ["|".join(label), *fields[len(label) :]]
    return fields


def _after_rule(block: list[_Line], gaps: list[str]) -> Iterator[list[_Line]]:
    """A table is a header, a rule, and the lines that follow."""
    rule = next((at for at, line in enumerate(block) if at and _is_rule(line)), None)
    if rule:
        # MultiMarkdown allows several rows above the rule.
        width = len(block[rule - 1].fields)
        header = [*takewhile(lambda it: len(it.fields) == width, reversed(block[:rule]))][::-1]
        yield [*header, *(line for line in block[rule:] if not _is_rule(line))]
    elif len(block) > 1 and any(read_cell(text).digits for text in block[-1].fields[1:]):
        gap = f"Line {block[0].number} starts rows with no `|---|` line. They are left out."
        gaps.append(gap)


def _tabbed(line: str) -> list[str]:
    return [text.strip() for text in line.split("\t")]


def _with_header(block: list[_Line], gaps: list[str]) -> Iterator[list[_Line]]:
    header, *body = block
    # An indented paragraph and a pasted list have tabs too.
    has_values = any(sum(map(bool, line.fields)) > 1 for line in body)
    if not has_values or all(_BULLET.fullmatch(line.fields[0]) for line in body):
        return
    width = max(len(line.fields) for line in body)
    in_words = not any(read_cell(text).digits for text in body[0].fields)
    if len(header.fields) < width and in_words and len(body) > 1:
        gap = f"Line {header.number}'s headings span columns, but a paste does not show which."
        gaps.append(gap)
        header, *body = body
    if len(header.fields) == width - 1:
        header.fields.insert(0, "")
    elif len(header.fields) < width:
        gaps.append(f"Line {header.number} has too few headings, so columns are numbered.")
        header.fields = [""] * width
    yield [header, *body]


class _Captions:
    """Finds a table's caption: a `Table 2:` line next to it, or else the heading above it."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._heading: str | None = None
        self._read_to = 0
        self._used = -1

    def of(self, first: int, last: int) -> str | None:
        for line in self._lines[self._read_to : first]:
            if line.startswith("#"):
                self._heading = line.strip("# ")
        self._read_to = first
        for at in self._nearby(first, last):
            line = self._lines[at].strip()
            if self._used < at and (_CAPTION.match(line) or _PANDOC_CAPTION.match(line)):
                self._used = at
                wrapped = takewhile(
                    _is_prose, self._lines[at + 1 : first - 1 if at < first else None]
                )
                text = " ".join([line, *map(str.strip, wrapped)])
                label = _PANDOC_CAPTION.match(text)
                return rendered(text[label.end() if label else 0 :]).text
        return self._heading and rendered(self._heading).text

    def _nearby(self, first: int, last: int) -> list[int]:
        """The lines at which a caption could start: above the table, then under it."""
        lines = self._lines
        above = range(first - 2, max(first - 3 - _FARTHEST_CAPTION, -1), -1)
        below = range(last, min(last + _FARTHEST_CAPTION, len(lines)))
        before = next((at for at in above if lines[at].strip()), first - 2)
        while before > 0 and _is_prose(lines[before - 1]) and not _CAPTION.match(lines[before]):
            before -= 1
        after = next((at for at in below if lines[at].strip()), last)
        if any(line.lstrip().startswith("|") for line in lines[after + 1 : after + 3]):
            after = last  # It is nearer to the next table.
        starts = (first - 2, first - 3, before, last, last + 1, after)
        return [at for at in starts if 0 <= at < len(lines)]


def _is_prose(line: str) -> bool:
    """Whether the line may be part of a caption that is wrapped over several."""
    return bool(line.strip()) and not re.search(r"^\s*(?:[#|<+]|\\begin|--)|\t", line)
