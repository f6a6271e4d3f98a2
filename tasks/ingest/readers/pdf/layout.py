"""Turns the words and rules of one table into rows of cells."""

import re
from itertools import pairwise

from tasks.ingest.readers.pdf.blocks import Block, cell_rows, intersect
from tasks.ingest.readers.pdf.columns import Columns, find_columns
from tasks.ingest.readers.pdf.geometry import Area, Box, Run, bounds, usual_size
from tasks.ingest.readers.pdf.headers import header_blocks
from tasks.ingest.readers.pdf.phrases import Line, phrase_lines
from tasks.ingest.readers.pdf.rows import body_blocks
from tasks.ingest.readers.pdf.spans import stretch
from tasks.ingest.readers.pdf.texts import is_number, is_value
from tasks.ingest.readers.printed import PrintedRow, PrintedTable

_FULL_RULE = 0.9
_MOST_HEADER_LINES = 9
_MOST_LINES_IN_SUBHEADER = 3
# Lengths are in font sizes.
_UNDERLINE_OVERHANG = 0.15
_UNDERLINE_DEPTH = 0.45
_WIDEST_TURNED_LINE_GAP = 0.6


def lay_out(area: Area, place: str) -> PrintedTable | None:
    """None unless it has two columns and a body."""
    lines = phrase_lines(area)
    if not lines:
        return None
    area = Area(area.lines, _without_underlines(area.rules, lines), area.bars)
    whole = bounds(phrase for line in lines for phrase in line)
    full_rules = _full_rules(area.rules, whole)
    turned = [line for line in area.lines if line.turned]
    count, sure = _header_lines(lines, full_rules, turned)
    header, body = lines[:count], lines[count:]
    if upright_headers := [it for it in turned if it.bottom < body[0][0].top]:
        header = _with_turned(header, upright_headers)
    columns, header, body = find_columns(header, body, area.bars)
    if len(columns) < 2:
        return None

    heads = header_blocks(header, columns, area)
    blocks, baselines = body_blocks(body, columns, area.rules)
    _widen_headings(blocks, columns)
    side_labels = [it for it in turned if it not in upright_headers]
    width = len(columns) + _add_turned(side_labels, blocks, heads, baselines, columns)
    stretch(blocks, baselines, area.rules, usual_size(area.lines))
    if width > len(columns):
        _fill_beside_turned(blocks)

    height = max((block.rows.stop for block in heads), default=0)
    rows = [PrintedRow(cells, place) for cells in cell_rows(heads, height, width)]
    ceiling = max((it.baseline for line in header for it in line), default=whole.top)
    bands = pairwise([ceiling, *baselines])
    for cells, (top, bottom) in zip(cell_rows(blocks, len(baselines), width), bands, strict=True):
        rows.append(PrintedRow(cells, place, any(top < y < bottom for y in full_rules)))
    return PrintedTable(rows, header_rows=height if sure else None)


def _without_underlines(rules: list[Box], lines: list[Line]) -> list[Box]:
    def underlines(rule: Box, phrase: Run) -> bool:
        slack = _UNDERLINE_OVERHANG * phrase.size
        return (
            phrase.left - slack < rule.left
            and rule.right < phrase.right + slack
            and phrase.top < rule.middle < phrase.baseline + _UNDERLINE_DEPTH * phrase.size
        )

    return [
        rule for rule in rules if not any(underlines(rule, it) for line in lines for it in line)
    ]


def _full_rules(rules: list[Box], whole: Box) -> list[float]:
    """Their heights. A rule can be broken at double bars."""
    levels = sorted({rule.middle for rule in rules})
    return [
        y
        for y in levels
        if sum(max(0, it.overlap(whole)) for it in rules if abs(it.middle - y) < 1)
        > _FULL_RULE * whole.width
    ]


def _header_lines(
    lines: list[Line], full_rules: list[float], turned: list[Run]
) -> tuple[int, bool]:
    """How many there are, and whether rules and contents agree on that."""

    def has_values(line: Line) -> bool:
        cells = line[1:] or line
        return len(line) > 1 and 2 * sum(is_value(it.text) for it in cells) >= len(cells)

    def has_results(line: Line) -> bool:
        return has_values(line) and any(re.match(r"\W?\d+\.\d", it.text) for it in line[1:])

    ruled = [
        at
        for at, (upper, lower) in enumerate(pairwise(lines), 1)
        if any(upper[0].baseline < y < lower[0].baseline for y in full_rules)
    ]
    if any(it.bottom < y < lines[0][0].top for it in turned for y in full_rules):
        return 0, True
    first_values = next((at for at, line in enumerate(lines) if has_values(line)), None)
    if ruled and ruled[0] <= _MOST_HEADER_LINES:
        count = ruled[0]
        valued = [line for line in lines[:count] if has_values(line)]
        labelled = [line for line in valued if has_results(line) and not is_number(line[0].text)]
        if len(valued) <= 1 + (not labelled) and not (
            labelled
            and first_values
            and _is_like(labelled[0], lines[count])
            and _is_like(lines[first_values - 1], lines[count])
        ):
            for stop in ruled[1:]:
                band = lines[count:stop]
                finer = max(map(len, band)) > max(map(len, lines[:count]))
                if not finer or len(band) > _MOST_LINES_IN_SUBHEADER or any(map(has_results, band)):
                    break
                if first_values is None or (
                    any(map(has_values, band)) and len(band[-1]) >= len(lines[stop])
                ):
                    break
                count = stop
            return count, not labelled and any(map(has_values, lines[count:]))
    if first_values is None or first_values > _MOST_HEADER_LINES:
        return min(1, len(lines) - 1), False
    # A line with one label, right over the first values, heads a group of rows.
    if first_values > 1 and len(last := lines[first_values - 1]) == 1:
        first_values -= last[0].left <= lines[first_values][0].right
    return first_values, False


def _is_like(line: Line, other: Line) -> bool:
    return len(line) >= len(other) - 1


def _with_turned(header: list[Line], turned: list[Run]) -> list[Line]:
    """Turned headers stand on the header's last line."""
    *upper, last = header or [[]]
    if any(it.overlap(phrase) > 0 for it in turned for phrase in last):
        upper, last = header, []
    return [*upper, sorted(last + _joined_turned(turned), key=lambda it: it.left)]


def _joined_turned(lines: list[Run]) -> list[Run]:
    groups: list[list[Run]] = []
    for line in sorted(lines, key=lambda it: it.order):
        last = groups[-1][-1] if groups else None
        if (
            last
            and last.distance(line) < 0
            and -last.overlap(line) < _WIDEST_TURNED_LINE_GAP * line.size
        ):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [Run.of([Run.of(group)]) for group in groups]


def _widen_headings(blocks: list[Block], columns: Columns) -> None:
    """Text that has a row to itself and is set in the middle heads the rows under it."""
    whole = bounds(columns.extents)
    for block in blocks:
        centred = abs(block.box.centre - whole.centre) < block.phrases[0].size
        if (centred or len(block.columns) > 1) and not is_number(block.text):
            if not any(intersect(it.rows, block.rows) for it in blocks if it is not block):
                block.columns = range(len(columns))


def _add_turned(
    labels: list[Run],
    blocks: list[Block],
    heads: list[Block],
    baselines: list[float],
    columns: Columns,
) -> bool:
    """Says whether they need a column of their own, on the left."""
    outer = []
    for label in _joined_turned(labels):
        row = min(range(len(baselines)), key=lambda at: abs(baselines[at] - label.middle))
        beside = [it for it in blocks if row in it.rows]
        block = Block([label], columns.under(label), range(row, row + 1))
        (outer if all(label.centre < it.box.left for it in beside) else blocks).append(block)
    if outer:
        for block in blocks + heads:
            block.columns = range(block.columns.start + 1, block.columns.stop + 1)
        for block in outer:
            block.columns = range(1)
        blocks += outer
    return bool(outer)


def _fill_beside_turned(blocks: list[Block]) -> None:
    """A row outside every turned label's group must not look like the rest of one."""
    labels = [block for block in blocks if block.columns.start == 0]
    for block in blocks:
        if block.columns.start == 1 and not any(intersect(it.rows, block.rows) for it in labels):
            block.columns = range(block.columns.stop)
