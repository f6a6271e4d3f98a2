"""Finds the header lines, at the top and further down, and names the columns after them."""

import re
from itertools import groupby, pairwise

from quality.labels import LABEL_JOINER
from tasks.read.table_structure.cell_grid import GridCell, Line

MOST_HEADER_LINES = 6
NAME_HEADING = re.compile(
    r"(model|method|system|approach|algorithm|variant|name|benchmark|metric)s?( name)?", re.I
)

_DECIMAL = re.compile(r"\d\.\d+(?![\d.]*\s?[kKMBT])")


def is_title_row(line: Line) -> bool:
    """Whether the line has only a name at its left edge, as a title or a group's heading has."""
    own = line.own()
    return len(own) == 1 and own[0] is line.boxes[0] and own[0].kind == "text"


def holds_values(line: Line) -> bool:
    boxes = line.own(1) if len(line.boxes) > 1 else line.own()
    values = [box for box in boxes if box.kind != "text"]
    return bool(values) and (2 * len(values) >= len(boxes) or _has_decimals(values))


def opening_header_length(lines: list[Line]) -> int:
    if len(lines) < 2:
        return 0
    first, second = lines[:2]
    ruled_off = second.ruled and not all_ruled(lines)
    if not holds_values(first):
        # A list of settings between two rules has no header: "Optimizer | Adam" is a row.
        framed = first.ruled and not any(line.ruled for line in lines[1:])
        pairs = len(first.boxes) == len(first.own()) == 2 and len(lines) > 3
        words = sum(line.boxes[-1].kind == "text" for line in lines)
        return 0 if framed and pairs and 1 < words < len(lines) else header_length(lines)
    is_worded = all(box.cell.status == "text" for box in first.own())
    is_titled = NAME_HEADING.fullmatch(first.boxes[0].text)
    if is_worded or is_titled or not _has_row_label(first) or _is_divided(first, second):
        return header_length(lines)
    numbers = [box for box in first.own(1) if box.kind == "number"]
    if len(first.boxes) == 2:
        return int(ruled_off and not any(line.ruled for line in lines[2:]))
    if ruled_off or (len(numbers) == 1 and not _has_decimals(numbers) and len(first.own()) > 2):
        return header_length(lines)
    is_symbol = len(first.boxes[0].text) == 1 and len(numbers) > 2
    return header_length(lines) if _is_series(numbers, second, is_symbol) else 0


def header_length(lines: list[Line]) -> int:
    """How many lines the header that starts with the first of them has."""
    most = min(MOST_HEADER_LINES, len(lines) - 1)
    length = 1
    while length < most and _continues_header(lines, length):
        length += 1
    return length


def all_ruled(lines: list[Line]) -> bool:
    return len(lines) > 2 and all(line.ruled for line in lines[1:])


def _continues_header(lines: list[Line], at: int) -> bool:
    above, line, below = lines[at - 1 : at + 2]
    divides = _is_divided(above, line)
    hangs = any(box.top < line.number and box.text for box in line.boxes)
    if holds_values(line):
        if any(box.kind == "tick" for box in line.own()):
            return False
        measured = _has_decimals(line.own(1)) or any(box.cell.parts for box in line.own(1))
        if not _has_row_label(line):
            return divides or (not line.ruled and (hangs or below.ruled))
        if line.ruled:
            return divides and below.ruled and not measured
        if below.ruled:
            return divides or (not measured and not above.boxes[0].text)
        return divides and not measured and not above.boxes[0].text
    if is_title_row(line) and (line.ruled or not below.ruled or line.boxes[0] is line.boxes[-1]):
        return False
    if divides and not (
        line.ruled and _has_row_label(line) and above.boxes[0].text and not below.ruled
    ):
        return True
    if line.ruled:
        # A lone heading over the columns of values opens a group of rows.
        return hangs or (not above.boxes[0].text and below.ruled and len(line.own()) > 2)
    ahead = lines[at + 1 : 4 if at < 3 else at + 2]
    rule = next((step for step, later in enumerate(ahead) if later.ruled), None)
    if rule is not None and not any(map(holds_values, ahead[:rule])):
        return True
    fills_gaps = any(
        lower.text and not upper.text
        for upper, lower in zip(above.boxes[1:], line.boxes[1:], strict=True)
    )
    unlabelled = not line.boxes[0].text and len(line.own()) > 1
    return hangs or ((unlabelled or fills_gaps) and holds_values(below))


def _has_row_label(line: Line) -> bool:
    """Whether the line has a label before its first value."""
    own = line.own()
    return bool(own) and (own[0] is line.boxes[0] or own[0].kind == "text")


def _is_divided(above: Line, line: Line) -> bool:
    """Whether a heading in `above` spans several cells of `line`."""
    return any(
        left is right and left.text and first is not second and second.text
        for (left, right), (first, second) in zip(
            pairwise(above.boxes), pairwise(line.boxes), strict=True
        )
        if left is not above.boxes[0] or left is above.boxes[-1]
    )


def _has_decimals(boxes: list[GridCell]) -> bool:
    return any(box.kind == "number" and _DECIMAL.search(box.text) for box in boxes)


def _is_series(numbers: list[GridCell], below: Line, follows_symbol: bool) -> bool:
    """Whether numbers rise or fall as the steps of a setting do, unlike the results under them."""
    values = [box.cell.value for box in numbers if box.cell.value is not None]
    if len(values) < 2 or values not in (sorted(set(values)), sorted(set(values), reverse=True)):
        return False
    precisions = [
        {box.cell.value.as_tuple().exponent for box in boxes if box.cell.value is not None}
        for boxes in (numbers, below.own(1))
    ]
    counts = len(values) > 2 and not _has_decimals(numbers)
    return follows_symbol or counts or precisions[0] != precisions[1]


def later_header_length(
    lines: list[Line], header: list[Line], labels: int, trusts_rules: bool
) -> int:
    """The length of a mid-table header that `lines` start with, or 0.

    With `trusts_rules`, a line of words between two rules is one, whatever its name.
    """
    line = lines[0]
    if not header or not line.own(labels):
        return 0
    again = 0
    for earlier, later in zip(header, lines, strict=False):
        if _texts(earlier, labels) != _texts(later, labels):
            break
        again += 1
    same_corner = bool(line.own(0, labels)) and any(
        _texts(line, 0, labels) == _texts(earlier, 0, labels) for earlier in header
    )
    if holds_values(line):
        return (again or 1) if same_corner and (again or line.ruled) else 0
    if again == len(header):
        return again
    if len(lines) < 2:
        return 0
    length = header_length(lines)
    first = next((later for later in lines[length:] if not is_title_row(later)), None)
    if not (first and holds_values(first)):
        return 0
    divided = length > 1 and _is_divided(line, lines[1])
    if length > 1 and not (divided or same_corner) and lines[1].own(0, labels):
        return 0
    varied = divided or len({box.text for box in line.own(labels)}) > 1
    set_off = not line.own(0, labels) or divided or (lines[length].ruled and trusts_rules)
    return length if same_corner or (line.ruled and set_off and varied) else 0


def _texts(line: Line, start: int, stop: int | None = None) -> list[str]:
    return [box.text for box in line.boxes[start:stop]]


def column_paths(header: list[Line], labels: int, width: int, wraps: bool) -> list[list[str]]:
    """Each column's headings, from the top. With `wraps`, lines may be parts of one heading."""
    levels = [_spread_headings(line, header[-1], labels) for line in header[:-1]]
    levels += [line.boxes for line in header[-1:]]
    paths = []
    for column in range(width):
        path: list[str] = []
        above: tuple[GridCell, tuple[bool, bool]] | None = None
        for level in levels:
            box = level[column]
            in_corner = 0 < labels <= column and box is level[0] and box is not level[-1]
            is_filler = path and not box.text.strip("-–—")
            if not box.text or is_filler or in_corner or (above and above[0].text == box.text):
                continue
            left, right = (
                0 <= beside < width and level[beside].text == box.text
                for beside in (column - 1, column + 1)
            )
            is_unit = above and box.text[0] == "(" and above[1] == (left, right)
            if above and wraps and (is_unit or not any(above[1])):
                path[-1] += box.text if path[-1].endswith("-") else f" {box.text}"
            else:
                path.append(box.text)
            above = box, (left, right)
        paths.append(path)
    return paths


def _spread_headings(line: Line, lowest: Line, labels: int) -> list[GridCell]:
    """Where the lowest headings repeat in groups, extend a single heading over its whole group."""
    boxes = list(line.boxes)
    names = _texts(lowest, 0)
    counts: dict[str, list[int]] = {}
    for at in range(labels, len(names)):
        counts.setdefault(names[at], []).append(at)
    starts = next((found for name, found in counts.items() if name and len(found) > 1), [])
    if not starts:
        return boxes
    length = min(second - first for first, second in pairwise(starts))
    runs = [slice(start, start + length) for start in starts]
    headings = [[box for box in boxes[run] if box.text] for run in runs]
    if all(names[run] == names[runs[0]] for run in runs) and all(len(it) == 1 for it in headings):
        for run, found in zip(runs, headings, strict=True):
            boxes[run] = found * length
    return boxes


def shared_label(paths: list[list[str]]) -> str:
    """Names a value printed once across several columns: `Cost / EN-DE, EN-FR`."""
    common = 0
    while all(len(path) > common and path[common] == paths[0][common] for path in paths):
        common += 1
    rests = [rest for rest, _ in groupby(" ".join(path[common:]) for path in paths) if rest]
    listed = ", ".join(rests)
    if len(listed) > 120:
        listed = f"{rests[0]} … {rests[-1]}"
    return LABEL_JOINER.join(filter(None, [*paths[0][:common], listed]))
