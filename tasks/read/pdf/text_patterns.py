"""Tests whether a piece of text looks like a number, a row, prose or a subcaption."""

import re
from collections.abc import Iterable, Sequence

from tasks.read.pdf.geometry import TextRun, Word
from tasks.read.pdf.words import split_at_gaps, wide_gaps

# In font sizes. Justified prose seldom stretches a space further.
_WIDEST_PROSE_SPACE = 1.1
_NARROWEST_COLUMN_GAP = 0.7
_FEWEST_PROSE_WORDS = 6

_NUMBER = re.compile(r"[-+−–<>≈∼~$*†]{0,2} ?\.?\d[\d.,]*+(?!-?[^\W\d_]{3}|-[^\W\d_])")
_BARE_NUMBER = re.compile(r"[-+−–]?\.?\d[\d.,]*(?<![.,])[%kKMBG×*†‡]*(±[\d.]+|\([^()]*\))?")
_DECIMAL = re.compile(r"\W?\d+\.\d+(?!\d|\s?[kKMB%])")
_MARK = re.compile(r"[-–—−]{1,3}\W?|[✓✗×]|[nN]/?[aA]|OOM")
_PLAIN_WORD = re.compile(r"\W?[^\W\d_]{2,}\W*")
_SUBCAPTION = re.compile(r"\([a-z]\) \S|Panel [A-Z]\b")
_UNCERTAINTY = re.compile(r"\(?±.*|[(\[][-+−↑↓]? ?\.?\d[^a-z]*[)\]]")


def is_number(text: str) -> bool:
    return bool(_NUMBER.match(text))


def is_bare_number(text: str) -> bool:
    return bool(_BARE_NUMBER.fullmatch(text))


def is_decimal(text: str) -> bool:
    """Whether it has decimals as a result does. Sizes such as 1.3B and percentages do not count."""
    return bool(_DECIMAL.match(text))


def is_value(text: str) -> bool:
    return bool(_NUMBER.match(text) or _MARK.fullmatch(text))


def is_annotation(text: str) -> bool:
    """What is printed after or under a value: ±0.3, (0.3), (+1.2)."""
    return bool(_UNCERTAINTY.fullmatch(text))


def continues_text(upper: str, lower: str) -> bool:
    """Whether the wording shows that `lower` is the rest of `upper`."""
    return (
        (upper.endswith(("-", ",", "+", "/", "&")) and len(upper) > 1)
        or (lower[0] in "([" and not _SUBCAPTION.match(lower))
        or (lower[0].islower() and upper[0].isupper() and not lower.startswith("w/"))
    )


def unwrapped(lines: Iterable[str]) -> str:
    text = ""
    for line in lines:
        if re.search(r"[a-z]-$", text) and line[0].islower():
            text = text[:-1] + line
        else:
            text += line if not text or re.search(r"\w-$", text) else f" {line}"
    return text


def is_row(line: TextRun) -> bool:
    """Whether it has several cells."""
    if len(line.words) > 2 and all(is_value(word.text) for word in line.words[-3:]):
        return not is_prose(line)
    return bool(wide_gaps(line.words, _NARROWEST_COLUMN_GAP)) and not is_prose(line)


def is_prose(line: TextRun) -> bool:
    if line.known_as_prose is None:
        line.known_as_prose = _is_prose(line.words)
    return line.known_as_prose


def _is_prose(words: Sequence[Word]) -> bool:
    if len(words) < _FEWEST_PROSE_WORDS or wide_gaps(words, _WIDEST_PROSE_SPACE):
        return False
    if sum(bool(_PLAIN_WORD.fullmatch(word.text)) for word in words) < len(words) / 2:
        return False
    # A tight header has many wide gaps, where prose has one after a full stop.
    return len(wide_gaps(words, _NARROWEST_COLUMN_GAP)) <= 2


def is_subcaption(line: TextRun) -> bool:
    pieces = split_at_gaps(line.words, _WIDEST_PROSE_SPACE)
    return all(_SUBCAPTION.match(piece.text) for piece in pieces)
