"""Groups the lines of a page that are outside its tables and pictures into blocks of text."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from tasks.read.pdf.captions import Caption
from tasks.read.pdf.geometry import Area, Box, TextRun
from tasks.read.pdf.text_patterns import is_prose
from tasks.read.pdf.words import wide_gaps

# Lengths are in font sizes.
_NARROWEST_GUTTER = 1.2
_SAME_SIZE = 0.06
_SMALLEST_INDENT = 0.6
_WIDEST_TAB = 2.5
_DEFAULT_PITCH = 1.2
_WIDEST_PITCH = 2.6
# As a share of the usual distance between lines.
_PARAGRAPH_SKIP = 1.2
_FEWEST_LINES_IN_COLUMN = 3
# How a footnote starts.
_MARKED = re.compile(r"[\^*†‡]")


@dataclass(slots=True)
class TextLine:
    """A line of text, with what is needed of its geometry once its words are discarded."""

    text: str
    page: int
    column: int
    """0 or 1. A line across both columns is in column 0."""
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool
    starts_bold: bool
    is_prose: bool
    has_tabs: bool
    is_caption: bool = False


def text_lines(
    page: Area, found: list[Caption], taken: set[TextRun], pictures: list[Box], number: int
) -> list[TextLine]:
    """Return a page's upright lines in reading order. A caption comes as one line.

    `taken` holds the lines that are part of a table.
    """
    captions = {caption.lines[0]: caption for caption in found}
    later = {line for caption in captions.values() for line in caption.lines[1:]}
    lines = [
        line
        for line in page.lines
        if line in captions
        or not (line.turned or line in taken or line in later or _in_picture(line, pictures))
    ]
    result = []
    for line, column in _in_reading_order(lines, set(captions)):
        text = captions[line].printed if line in captions else line.text
        worded = [word for word in line.words if any(map(str.isalpha, word.text))]
        result.append(
            TextLine(
                text,
                number,
                column,
                line.left,
                line.right,
                line.baseline,
                line.size,
                is_bold=bool(worded) and 3 * sum(it.bold for it in worded) > 2 * len(worded),
                starts_bold=line.words[0].bold,
                is_prose=is_prose(line),
                has_tabs=bool(wide_gaps(line.words, _WIDEST_TAB)),
                is_caption=line in captions,
            )
        )
    return result


def _in_picture(line: TextRun, pictures: list[Box]) -> bool:
    # Prose on a picture is that of a shaded box, or of a page with a background.
    return any(picture.holds(line) for picture in pictures) and not is_prose(line)


def _in_reading_order(lines: list[TextRun], whole: set[TextRun]) -> list[tuple[TextRun, int]]:
    """Two columns are read one after the other, between the lines that cross both.

    Within a column the order of drawing is kept, since it is right for formulas too.
    """
    long = [line for line in lines if len(line.words) > 3]
    if not long:
        return [(line, 0) for line in lines]
    gutter = (min(it.left for it in long) + max(it.right for it in long)) / 2
    parted = [
        it for line in lines for it in ([line] if line in whole else _split_at_gutter(line, gutter))
    ]
    prose = [line for line in parted if is_prose(line)]
    sides = sum(it.right < gutter for it in prose), sum(it.left > gutter for it in prose)
    if min(sides) < _FEWEST_LINES_IN_COLUMN:
        return [(line, 0) for line in lines]
    crossing = [it.baseline for it in parted if it.left < gutter < it.right]

    def position(line: TextRun) -> tuple[int, bool, int]:
        band = sum(baseline < line.baseline - 1 for baseline in crossing)
        return band, line.left < gutter < line.right, int(line.left > gutter)

    return [(line, int(line.left > gutter)) for line in sorted(parted, key=position)]


def _split_at_gutter(line: TextRun, gutter: float) -> list[TextRun]:
    """Some programs draw a line of the left column together with its neighbour on the right."""
    for at, word in enumerate(line.words[1:], 1):
        before = line.words[at - 1]
        if before.right < gutter < word.left > before.right + _NARROWEST_GUTTER * line.size:
            return [TextRun.of(line.words[:at]), TextRun.of(line.words[at:])]
    return [line]


def without_headers_and_footers(pages: list[list[TextLine]]) -> list[TextLine]:
    """Drop page numbers, and the running heads and feet that several pages share."""

    def pattern(line: TextLine) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.baseline / line.size)

    edges = []
    for lines in filter(None, pages):
        top, bottom = min(it.baseline for it in lines), max(it.baseline for it in lines)
        edges += [it for it in lines if not top + 2 < it.baseline < bottom - 2]
    uses = Counter(map(pattern, edges))
    dropped = {
        id(line)
        for line in edges
        if not line.is_caption and (line.text.isdigit() or uses[pattern(line)] > 1)
    }
    return [line for lines in pages for line in lines if id(line) not in dropped]


def usual_pitch(lines: list[TextLine]) -> float:
    """The commonest distance between two lines of prose, in font sizes."""
    pitches = Counter(
        round((lower.baseline - upper.baseline) / upper.size, 2)
        for upper, lower in pairwise(lines)
        if upper.is_prose and lower.is_prose and lower.baseline > upper.baseline
    )
    possible = sorted(pitch for pitch in pitches if pitch < _WIDEST_PITCH)
    return max(possible, key=pitches.__getitem__, default=_DEFAULT_PITCH)


def same_size(one: float, other: float) -> bool:
    return abs(one - other) < _SAME_SIZE * max(one, other)


def ends_sentence(text: str) -> bool:
    return bool(re.search(r"(?<! al)(?<!e\.g)(?<!i\.e)[.:?!][”\")]?(\^\S+)?$", text))


def continues(block: list[TextLine], line: TextLine, pitch: float) -> bool:
    """Whether `line` is the next line of the paragraph in `block`, in the same column."""
    last = block[-1]
    if last.is_caption or line.is_caption or last.page != line.page:
        return False
    step = (line.baseline - last.baseline) / max(last.size, line.size)
    beside = last.left - line.size < line.left < last.right + line.size
    if abs(step) < 0.75 and last.column == line.column and beside:
        return True  # A fraction or a script has broken the line in pieces.
    overlaps = line.left < last.right and min(it.left for it in block[-4:]) < line.right
    size = max(it.size for it in block[-3:])
    if not (overlaps and 0 < step < _PARAGRAPH_SKIP * pitch + 0.05 and same_size(size, line.size)):
        return False
    indented = line.left - last.left > _SMALLEST_INDENT * line.size
    short = last.right < max(line.right, block[0].right) - 2 * line.size
    if line.text.startswith("• "):
        return False
    if _MARKED.match(line.text):
        return not (short or _MARKED.match(block[0].text) or ends_sentence(last.text))
    is_indented = indented and (short or len(block) > 1) and not line.text[0].islower()
    has_run_in_heading = line.starts_bold and not last.is_bold
    return not ((is_indented or has_run_in_heading) and ends_sentence(last.text))
