"""Finds captions, and tells them from sentences that name a table."""

import re
from dataclasses import dataclass
from itertools import pairwise

from tasks.read.pdf.geometry import Area, TextRun, bounds, ruled_between
from tasks.read.pdf.text_patterns import is_prose, is_subcaption, is_value, unwrapped
from tasks.read.pdf.words import same_line, split_at_gaps, wide_gaps

# Lengths are in font sizes.
_WIDEST_LINE_PITCH = 1.42
_WIDEST_PITCH_UNDER_LABEL = 2.1
_WIDEST_SPACE = 1.6
_MOST_OVERHANG = 1.5
_SAME_SIZE = 0.12
_LARGEST_SCRIPT = 0.75

_LABEL = re.compile(
    r"""(?:(?:Supplementary|Extended\ Data|Appendix)\ )?
    (?:(?P<table>Table|T\ ?ABLE|Tab\.)|Figure|FIGURE|Fig\.|Algorithm|Listing)\ ?
    (?P<number>(?:[A-Z][.-]?)?\d+(?:[.-]\d+)*[a-z]?|[IVXL]+|[A-Z])
    (?:\ ?(?P<stop>[:|]|\.(?!\d)|[—–](?!\d)|-\ )\ ?|$|\ (?=[A-Z]|\((?i:cont)))""",
    re.VERBOSE,
)
_MENTION = re.compile(r"(?:T\s?able|T\s?ABLE|Tab\.)\s*[A-Z\d](?:\w|\.\d)*+(?![,);]| [a-z])")


@dataclass(eq=False)
class Caption:
    """The caption of a table or a figure, and the lines that it takes up."""

    name: str | None
    """None for the caption of a figure."""
    text: str
    lines: list[TextRun]

    @property
    def printed(self) -> str:
        """Its text with its label."""
        return unwrapped(line.text for line in self.lines)


def may_have_captions(page_text: str) -> bool:
    return bool(_MENTION.search(page_text))


def split_before_labels(line: TextRun) -> list[TextRun]:
    """Captions that stand side by side can be drawn as one line."""
    if not wide_gaps(line.words, _WIDEST_SPACE):
        return [line]
    pieces = split_at_gaps(line.words, _WIDEST_SPACE)
    starts = [at for at, piece in enumerate(pieces) if at and _LABEL.match(piece.text)]
    if not (starts and (_LABEL.match(line.text) or is_prose(pieces[0]))):
        return [line]
    return [
        TextRun.of([word for piece in pieces[start:end] for word in piece.words])
        for start, end in pairwise([0, *starts, len(pieces)])
    ]


def find_captions(page: Area) -> list[Caption]:
    captions = []
    lines = sorted((line for line in page.lines if not line.turned), key=lambda it: it.baseline)
    for at, line in enumerate(lines):
        label = _LABEL.match(line.text)
        if not label or (
            label["stop"] not in (":", "|") and _ends_sentence(line, lines[:at], page)
        ):
            continue
        block = _block(line, lines[at + 1 :], page, label.end() == len(line.text))
        text = unwrapped(it.text for it in block)[label.end() :].strip()
        captions.append(
            Caption(f"Table {label['number']}" if label["table"] else None, text, block)
        )
    return captions


def find_subcaptions(page: Area) -> list[Caption]:
    lines = sorted(page.lines, key=lambda it: it.baseline)
    blocks = [
        _block(line, lines[at + 1 :], page, False)
        for at, line in enumerate(lines)
        if is_subcaption(line)
    ]
    return [Caption(None, unwrapped(line.text for line in block), block) for block in blocks]


def _ends_sentence(line: TextRun, earlier: list[TextRun], page: Area) -> bool:
    """Whether the line ends a sentence from above: `… is shown in` / `Table 3. We also …`."""
    column = [it for it in earlier if it.overlap(line) > 0 and not same_line(it, line)][-2:]
    if not column:
        return False
    above = column[-1]
    pitch = _WIDEST_LINE_PITCH * line.size
    if all(map(is_prose, column)) and len(column) == 2:
        # Manuscripts are double-spaced.
        pitch = max(pitch, min(above.baseline - column[0].baseline + 1, 2 * pitch))
    return (
        line.baseline - above.baseline < pitch
        and abs(above.size - line.size) < _SAME_SIZE * line.size
        and above.left - line.left < _MOST_OVERHANG * line.size
        and above.right > line.right - _MOST_OVERHANG * line.size
        and not ruled_between(page.rules, above, line)
        and not _has_cells(above)
        and not above.text.endswith(".")
    )


def _block(first: TextRun, later: list[TextRun], page: Area, label_alone: bool) -> list[TextRun]:
    block, last = [first], first
    for line in later:
        box = bounds(block)
        if line.overlap(box) <= 0:
            continue
        opens_text = label_alone and last is first
        pitch = _WIDEST_PITCH_UNDER_LABEL if opens_text else _WIDEST_LINE_PITCH
        if line.baseline - last.baseline > pitch * max(last.size, line.size):
            break
        is_fragment = line.width < 2 * line.size < 2 * _LARGEST_SCRIPT * last.size
        if is_fragment or line.distance(last) < -line.height / 3:
            # Part of a formula.
            block.append(line)
            continue
        shrunk = line.size < (1 - _SAME_SIZE) * last.size and not (
            opens_text or line.text.isupper()
        )
        overhangs = line.right - box.right > _MOST_OVERHANG * line.size and not label_alone
        wide_rules = [rule for rule in page.rules if rule.width > min(line.width, box.width) / 2]
        if shrunk or overhangs or ruled_between(wide_rules, last, line):
            break
        level = [it for it in later if same_line(it, line) and it.overlap(box) > 0]
        if _has_cells(
            TextRun.of(sorted((word for it in level for word in it.words), key=lambda it: it.left))
        ):
            break
        if _LABEL.match(line.text) and not is_prose(line):
            break
        block.append(line)
        last = line
    return block


def _has_cells(line: TextRun) -> bool:
    values = sum(is_value(word.text) and not word.text.endswith((",", ".")) for word in line.words)
    return len(split_at_gaps(line.words, _WIDEST_SPACE)) > 1 or values > max(2, len(line.words) / 2)
