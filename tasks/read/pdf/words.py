"""Joins glyphs into words and words into lines, in the order in which they were drawn."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from tasks.read.pdf.geometry import Box, TextRun, Word, bounds
from tasks.read.pdf.glyphs import Glyph

# Lengths are shares of the font size.
_ASCENT = 0.72
_DESCENT = 0.2
_NARROWEST_SPACE = 0.15
_NARROWEST_MARKED_SPACE = 0.06
_MOST_BACKSPACE = 0.9
_SAME_BASELINE = 0.1
_HIGHEST_SCRIPT = 0.65
_LARGEST_SCRIPT = 0.9
_SAME_LINE = 0.25
_SCRIPT_ON_LINE = 0.5
_WIDEST_TURNED_SPACE = 0.8

# In glyphs: an accent can be drawn after the rest of its line.
_FARTHEST_ACCENT = 150

_FEWEST_LINE_NUMBERS = 5
_LINE_NUMBER_DRIFT = 6.0
# A wide table or a footer may reach into the margin.
_MOST_WORDS_AMONG_LINE_NUMBERS = 0.2

_ACCENTS = dict(
    zip("¸´`¨ˆ˜¯ˇ˘˚", "\u0327\u0301\u0300\u0308\u0302\u0303\u0304\u030c\u0306\u030a", strict=True)
)
_MARKS = re.compile(r"[*†‡§¶⋆★′,]+")


def words_by_angle(glyphs: Iterable[Glyph]) -> dict[int, list[Word]]:
    groups: list[list[Glyph]] = []
    main: Glyph | None = None
    for glyph in _accented(list(glyphs)):
        if main and _continues(groups[-1], main, glyph):
            groups[-1].append(glyph)
            main = glyph if glyph.size * _LARGEST_SCRIPT > main.size else main
        else:
            groups.append([glyph])
            main = glyph
    words = defaultdict(list)
    for order, group in enumerate(groups):
        words[group[0].angle].append(_word(group, order))
    return words


def lines_of(words: Iterable[Word]) -> list[TextRun]:
    """Group words into lines by drawing order, which keeps side-by-side columns apart."""
    lines: list[list[Word]] = []
    for word in words:
        if (
            lines
            and word.left > lines[-1][-1].left
            and any(same_line(earlier, word) for earlier in lines[-1][-2:])
        ):
            lines[-1].append(word)
        else:
            lines.append([word])
    return [TextRun.of(line) for line in lines]


def same_line(one: Word, other: Word) -> bool:
    smaller, larger = sorted((one.size, other.size))
    is_script = smaller < _LARGEST_SCRIPT * larger and one.overlap(other) > -smaller
    return (
        abs(one.baseline - other.baseline)
        <= (_SCRIPT_ON_LINE if is_script else _SAME_LINE) * larger
    )


def wide_gaps(words: Sequence[Word], widest_space: float) -> list[int]:
    """The position of each word that a gap of more than `widest_space` font sizes precedes."""
    return [
        at
        for at, (before, word) in enumerate(pairwise(words), 1)
        if (gap := word.left - before.right) > widest_space * word.size
        and gap > widest_space * before.size
    ]


def split_at_gaps(words: Sequence[Word], widest_space: float) -> list[TextRun]:
    cuts = [0, *wide_gaps(words, widest_space), len(words)]
    return [TextRun.of(list(words[start:stop])) for start, stop in pairwise(cuts)]


def turned_lines(words: list[Word], degrees: int) -> Iterator[TextRun]:
    """Text that is printed at an angle, each phrase as one word."""
    for line in lines_of(words):
        for run in split_at_gaps(line.words, _WIDEST_TURNED_SPACE):
            box = run.rotated(degrees)
            if degrees % 90:
                # A slanted header belongs to the column where its lower end is.
                left = box.left if degrees % 360 < 90 else box.right - run.size
                box = Box(left, box.top, left + run.size, box.bottom)
            yield TextRun.of([Word(*box.edges, run.text, box.bottom, run.size, run.order, True)])


def without_line_numbers(words: list[Word], rules: list[Box]) -> list[Word]:
    """Drop the line numbers that review copies print in an otherwise empty margin."""
    strips: list[list[Word]] = []
    numbers = (word for word in words if re.fullmatch(r"[0-9]{1,5}", word.text))
    for word in sorted(numbers, key=lambda it: it.centre):
        if not strips or word.centre - strips[-1][0].centre > _LINE_NUMBER_DRIFT:
            strips.append([])
        strips[-1].append(word)
    dropped: set[Word] = set()
    for strip in strips:
        counted = [int(word.text) for word in sorted(strip, key=lambda it: it.top)]
        steps = sum(after == before + 1 for before, after in pairwise(counted))
        if steps < max(_FEWEST_LINE_NUMBERS - 1, len(strip) / 2):
            continue
        box, own = bounds(strip), set(strip)
        others = [word for word in words if word not in own]
        among = sum(word.overlap(box) > 0 for word in others)
        # A column that numbers a table's rows has a header right above it, or a rule below.
        headed = any(
            word.overlap(box) > 0 and 0 < box.top - word.bottom < 2 * word.size for word in others
        )
        framed = any(rule.overlap(box) > 0 and rule.top > box.bottom - 1 for rule in rules)
        if among <= _MOST_WORDS_AMONG_LINE_NUMBERS * len(strip) and not (headed or framed):
            dropped |= own
    return [word for word in words if word not in dropped]


def _continues(group: list[Glyph], main: Glyph, glyph: Glyph) -> bool:
    last = group[-1]
    # Most glyphs touch the one before them, on the same line and in the same size.
    if (
        glyph.size == main.size
        and glyph.baseline == main.baseline
        and glyph.angle == last.angle
        and not glyph.after_space
        and last.left < glyph.left
        and (glyph.left - last.right) / glyph.size <= _NARROWEST_MARKED_SPACE
    ):
        return True
    size = max(main.size, glyph.size)
    gap = (glyph.left - max([it.right for it in group[-4:]])) / size
    if glyph.angle != last.angle or gap > _NARROWEST_SPACE:
        return False
    if glyph.after_space and (gap > _NARROWEST_MARKED_SPACE or glyph.angle % 90):
        return False
    if gap > _NARROWEST_MARKED_SPACE and _starts_next_decimal(group, glyph):
        return False
    shift = abs(glyph.baseline - main.baseline) / size
    if min(main.size, glyph.size) < _LARGEST_SCRIPT * size:
        return shift < _HIGHEST_SCRIPT and glyph.left >= group[0].left
    return shift < _SAME_LINE and glyph.left > last.left - _MOST_BACKSPACE * size


def _starts_next_decimal(group: list[Glyph], glyph: Glyph) -> bool:
    """The digits of one number touch, so in a tight table a small gap after 71.2 ends it."""
    if not glyph.text.isdigit() or abs(glyph.size - group[-1].size) > _SAME_BASELINE:
        return False
    touch = all(
        after.left - before.right < _NARROWEST_MARKED_SPACE * glyph.size / 2
        for before, after in pairwise(group)
    )
    return touch and bool(re.fullmatch(r"\d+\.\d+", "".join(it.text for it in group)))


def _word(glyphs: list[Glyph], order: int) -> Word:
    main = glyphs[0]
    if len({glyph.size for glyph in glyphs}) == 1:
        text, on_line = "".join([glyph.text for glyph in glyphs]), glyphs
    else:
        main = max(glyphs, key=lambda glyph: round(glyph.size, 1))
        text = _with_scripts(glyphs, main)
        on_line = [glyph for glyph in glyphs if not _script(glyph, main)]
    top, bottom = main.baseline - _ASCENT * main.size, main.baseline + _DESCENT * main.size
    left, right = glyphs[0].left, max([glyph.right for glyph in glyphs])
    first = next((it for it in on_line if it.text.isalnum()), main)
    return Word(
        left,
        top,
        right,
        bottom,
        text,
        main.baseline,
        main.size,
        order,
        bold=first.bold,
        grey=first.grey,
    )


def _script(glyph: Glyph, main: Glyph) -> str:
    if glyph.size >= _LARGEST_SCRIPT * main.size:
        return ""
    rise = (main.baseline - glyph.baseline) / main.size
    return "^" if rise > _SAME_BASELINE else "_" if rise < -_SAME_BASELINE else "small"


def _with_scripts(glyphs: list[Glyph], main: Glyph) -> str:
    text = ""
    for kind, run in groupby(glyphs, lambda glyph: _script(glyph, main)):
        piece = "".join(glyph.text for glyph in run)
        text += _marker(kind, text, piece) + piece
    return text


def _marker(script: str, before: str, piece: str) -> str:
    """What keeps a raised, lowered or small piece from running into the number before it."""
    if script == "^":
        return "" if _MARKS.fullmatch(piece) else "^"
    if not before or piece[0] in "±(":
        return ""
    if script == "_":
        return "_"
    joins_digits = before[-1].isdigit() and (piece[0].isdigit() or (script and piece[0] in ".+-−"))
    return "" if not joins_digits else "_" if script else " "


def _accented(glyphs: list[Glyph]) -> list[Glyph]:
    """TeX draws an accent as a glyph of its own, over the letter."""
    for at, accent in enumerate(glyphs):
        if accent.text not in _ACCENTS:
            continue
        x = (accent.left + accent.right) / 2
        for letter in glyphs[max(0, at - _FARTHEST_ACCENT) : at + _FARTHEST_ACCENT]:
            level = abs(letter.baseline - accent.baseline) < _HIGHEST_SCRIPT * letter.size
            if (
                level
                and letter.left < x < letter.right
                and letter.text.isalpha()
                and letter.text not in _ACCENTS
            ):
                joined = letter.text.replace("ı", "i") + _ACCENTS[accent.text]
                letter.text, accent.text = unicodedata.normalize("NFC", joined), ""
                break
    return [glyph for glyph in glyphs if glyph.text]
