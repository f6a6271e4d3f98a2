"""Cuts a table's body where a group of rows or another header starts."""

import re
from dataclasses import dataclass, field, replace

from tasks.read.cells import read_cell
from tasks.read.table_structure.cell_grid import BLANK, Line
from tasks.read.table_structure.headers import (
    MOST_HEADER_LINES,
    all_ruled,
    holds_values,
    is_title_row,
    later_header_length,
)

_LONGEST_GROUP = 80
_DEVIATION = re.compile(r"± ?[\d.]+%?|\([-−+±]? ?[\d.]+%?\)")
_UNFINISHED = re.compile(r"([-+,&/]|\b(with|without|using|and|of|on|for|from|in))$")


@dataclass
class Section:
    """Consecutive body rows that share their headers and their group names."""

    headers: list[list[Line]]
    """The table's own header, then the latest that was printed further down, if any."""
    groups: list[str]
    lines: list[Line] = field(default_factory=list)
    group_lines: list[int] = field(default_factory=list)
    """The numbers of the lines that print nothing but one of its `groups`."""


def cut_sections(header: list[Line], body: list[Line], labels: int, guess: bool) -> list[Section]:
    """Split the body into sections.

    With `guess`, a name with nothing beside it may head a group. Otherwise only a span does.
    """
    fully_ruled = all_ruled(body)
    bare = [guess and _is_bare_name(line, labels) for line in body]
    grouped = (bare[0] or is_title_row(body[0])) and (any(bare[1:]) or body[0].ruled)
    alternating = labels == 1 and not grouped and sum(bare) > 2 and 3 * sum(bare) > len(body)
    sections = [Section([header], [])]
    # Where rows may hold words, as settings do, a line of words is less likely a header.
    has_words = False
    at = 0
    while at < len(body):
        line, section = body[at], sections[-1]
        ahead = body[at : at + MOST_HEADER_LINES + 2]
        length = 0
        heads_group = _heads_group(ahead, labels, bare[at], grouped, fully_ruled)
        if not heads_group and (section.lines or section.groups):
            length = later_header_length(ahead, header, labels, not (fully_ruled or has_words))
        if length:
            sections.append(_under_new_header(section, ahead[:length], labels))
        elif heads_group:
            _open_group(sections, line)
        elif section.lines and guess and _holds_deviations(section.lines[-1], line, labels):
            section.lines[-1] = _with_deviations(section.lines[-1], line)
        elif section.lines and (
            _wraps(section.lines[-1], line, labels, alternating)
            if bare[at]
            else labels and not (line.ruled or line.own())
        ):
            section.lines[-1] = _continued(section.lines[-1], line, labels)
        else:
            if section.lines and bare[at - 1] and _finishes(section.lines[-1], line, labels):
                line = _renamed(line, section.lines.pop())
            section.lines.append(line)
            has_words |= bool(line.own(labels)) and not holds_values(line)
        at += length or 1
    sections = [section for section in sections if section.lines]
    return sections if fully_ruled else _close_groups(sections)


def _is_bare_name(line: Line, labels: int) -> bool:
    own = line.own()
    return len(own) == 1 and own[0] in line.boxes[:labels] and own[0].kind == "text"


def _heads_group(
    lines: list[Line], labels: int, bare: bool, grouped: bool, fully_ruled: bool
) -> bool:
    line = lines[0]
    own = line.own()
    if len(own) != 1 or len(lines) < 2 or any(box.text and box is not own[0] for box in line.boxes):
        return False
    spans = sum(box is own[0] for box in line.boxes[max(labels - 1, 0) :]) > 1
    if spans:
        return own[0].kind == "text" or own[0] is line.boxes[0]
    if not bare:
        return False
    closes_block = lines[1].ruled and not line.ruled
    set_off = line.ruled and not fully_ruled
    return not closes_block and (grouped or set_off or own[0].text.endswith(":"))


def _open_group(sections: list[Section], line: Line) -> None:
    name = line.own()[0].text.removesuffix(":")
    if len(name) > _LONGEST_GROUP:
        name = name[: _LONGEST_GROUP - 1] + "…"
    last = sections[-1]
    # Two headings in a row are a group and the first group within it.
    outer = slice(-1) if last.lines else slice(0) if len(last.headers) > 1 else slice(-1, None)
    groups, group_lines = [*last.groups[outer], name], [*last.group_lines[outer], line.number]
    sections.append(Section(last.headers, groups, group_lines=group_lines))


def _under_new_header(section: Section, lines: list[Line], labels: int) -> Section:
    header = section.headers[0]
    corner = {box.text for line in header for box in line.boxes[:labels]}
    names = [box.text for line in lines for box in line.own(0, labels) if box.text not in corner]
    if section.lines or not section.groups:
        return Section([header, lines], names[:1])
    return Section([header, lines], section.groups, group_lines=section.group_lines)


def _wraps(above: Line, line: Line, labels: int, alternating: bool) -> bool:
    (box,) = line.own()
    name = above.boxes[line.boxes.index(box)].text
    if line.ruled or not name or not above.own(labels):
        return False
    return alternating or box.text[0] in "([" or bool(_UNFINISHED.search(name))


def _continued(above: Line, line: Line, labels: int) -> Line:
    """`above` with the rest of its name, or its citation, which was printed a line lower."""
    boxes = list(above.boxes)
    for at, more in enumerate(line.boxes):
        if more.top == line.number and (more.text or more.cites):
            old = boxes[min(at, labels - 1)]
            cell = read_cell(f"{old.text} {more.text}")
            new = replace(old, cell=cell, cites=old.cites + more.cites)
            boxes = [new if box is old and to < labels else box for to, box in enumerate(boxes)]
            break
    return replace(above, boxes=boxes)


def _finishes(above: Line, line: Line, labels: int) -> bool:
    """Whether the line's name is the rest of the one above, which has no values."""
    name = line.boxes[0].text
    goes_on = _UNFINISHED.search(above.boxes[0].text) or (name[:1] == "(" and len(name) > 5)
    has_values = labels == 1 and line.own(1) and line.boxes[1] is not line.boxes[0]
    return bool(goes_on and has_values and not (line.ruled or above.own(1)))


def _renamed(line: Line, above: Line) -> Line:
    start, rest = above.boxes[0], line.boxes[0]
    name = replace(
        rest, cell=read_cell(f"{start.text} {rest.text}"), cites=start.cites + rest.cites
    )
    return replace(line, boxes=[name, *line.boxes[1:]], ruled=above.ruled)


def _holds_deviations(above: Line, line: Line, labels: int) -> bool:
    """Whether the line only has a `±0.3` or a `(0.3)` under each of some numbers."""
    if line.ruled or line.own(0, labels) or not line.own():
        return False
    return all(
        _DEVIATION.fullmatch(lower.text) and upper.cell.value is not None
        for upper, lower in zip(above.boxes, line.boxes, strict=True)
        if lower.text and lower is not upper
    )


def _with_deviations(above: Line, line: Line) -> Line:
    joined = {
        upper: replace(upper, cell=read_cell(f"{upper.text} {lower.text}"))
        for upper, lower in zip(above.boxes, line.boxes, strict=True)
        if lower.text and lower is not upper
    }
    return replace(above, boxes=[joined.get(box, box) for box in above.boxes])


def _close_groups(sections: list[Section]) -> list[Section]:
    """A rule inside a group ends it, as above "Ours", unless others hold rules too."""
    groups = [section for section in sections if section.groups]
    divided = [group for group in groups if any(line.ruled for line in group.lines[1:])]
    if len(divided) != 1 or (divided[0] is not sections[-1] and len(groups) < 3):
        return sections
    (group,) = divided
    at = next(at for at, section in enumerate(sections) if section is group)
    end = next(at for at, line in enumerate(group.lines) if at and line.ruled)
    halves = replace(group, lines=group.lines[:end]), Section(group.headers, [], group.lines[end:])
    return [*sections[:at], *halves, *sections[at + 1 :]]


def move_first_group_into_body(
    header: list[Line], body: list[Line]
) -> tuple[list[Line], list[Line]]:
    """Treat a heading over all values as the first group's name, if the body has similar ones."""
    starts = [_lone_heading_start(line) if len(line.own()) == 1 else None for line in body[:-1]]
    for at, line in enumerate(header if len(header) > 1 else []):
        start = _lone_heading_start(line)
        if start and start in starts and starts[0] is None:
            blanks = [BLANK] * len(line.boxes)
            rest = replace(line, boxes=line.boxes[:start] + blanks[start:])
            heading = replace(line, boxes=blanks[:start] + line.boxes[start:])
            return [*header[:at], rest, *header[at + 1 :]], [heading, *body]
    return header, body


def _lone_heading_start(line: Line) -> int | None:
    """The first column of words that span to the right edge."""
    last = line.boxes[-1]
    start = line.boxes.index(last)
    return start if last.kind == "text" and start < len(line.boxes) - 1 else None
