"""Turns typeset text into plain text, keeping scripts and stacked lines apart from numbers."""

import re
import unicodedata
from collections.abc import Iterable
from enum import Flag, auto

LINE_BREAK = "\x1e"
"""Marks a line break inside a cell."""
STYLE_CHANGE = "\x1f"
"""Marks where the text turns small or coloured, as it does for the deviation after a result."""

_MARKS = re.compile(r"[*∗⋆★†‡§¶′'♦◆◇⋄♢♠♣♡♯#↑↓,\s]+")
_CHANGE = r"[-−+↑↓▲▼▴▾]\s?[-−+]?"
_DIGITS = r"\d*\.?\d+%?"
_RESTYLED_NUMBER = re.compile(
    rf"(?<=[\d%])[ {STYLE_CHANGE}]*{STYLE_CHANGE} *"
    rf"((?:{_CHANGE})?{STYLE_CHANGE}*{_DIGITS}[↑↓]?)(?![\d.]*\w)"
)
# Emphasis on part of a number can change the style right before its decimal point.
_SPLIT_DECIMAL = re.compile(rf"(?<![\d.])(\d+){STYLE_CHANGE}+(?=\.\d)")
# Lines that a space would join into one number, such as 12 over 345M.
_STACKED_NUMBERS = re.compile(
    rf"[-−+]?[\d.,]+%?(?:{LINE_BREAK}[-−+]?[\d.,]+%?)+|\W*\d{{1,3}}{LINE_BREAK}\d{{3}}(?!\d).*"
)
_INVISIBLE = dict.fromkeys(
    map(ord, "\u00ad\u200b\u200c\u200d\u2060\u2061\u2062\u2063\ufeff" + STYLE_CHANGE)
)
_SIGNS = str.maketrans("⋅✔☑✘✖✕∗", "·✓✓✗✗✗*")
_MATH_LETTERS = re.compile("[\U0001d400-\U0001d7ffℎ]")


class Emphasis(Flag):
    """The styles with which tables mark their best results, and those that are not compared."""

    NONE = 0
    BOLD = auto()
    UNDERLINE = auto()
    GREY = auto()


def is_grey(red: int, green: int, blue: int) -> bool:
    """Whether a colour is a grey light enough to set text apart from black. Each is 0 to 255."""
    darkest, lightest = min(red, green, blue), max(red, green, blue)
    return darkest >= 100 and lightest <= 230 and lightest - darkest <= 20


def leading_emphasis(pieces: Iterable[tuple[str, Emphasis]]) -> Emphasis:
    """The emphasis of a cell's first number or word, given its pieces of text in order."""
    for text, emphasis in pieces:
        if first := next(filter(str.isalnum, text), None):
            is_bold_symbol = (
                "MATHEMATICAL" in (name := unicodedata.name(first, "")) and "BOLD" in name
            )
            return emphasis | Emphasis.BOLD if is_bold_symbol else emphasis
    return Emphasis.NONE


def superscript(before: str, script: str) -> str:
    """What a superscript adds to the text `before` it."""
    script = plain(script)
    if script in ("∘", "○"):
        return "°"
    if not script or _MARKS.fullmatch(script) or script[0] == "±":
        return script
    follows_result = re.search(r"\d\.\d+%?\s*$", before)
    if follows_result and re.fullmatch(rf"\(?({_CHANGE}\d*|\d*)\.\d+%?\)?", script):
        return f" ({script.strip('()')})"
    if follows_result and re.fullmatch(r"\d(,\d)*", script):
        return f" (^{script})"  # A footnote: nobody prints a result as a square.
    return f"^{script}{STYLE_CHANGE}"


def subscript(before: str, script: str) -> str:
    """What a subscript adds to the text `before` it."""
    script = plain(script)
    if not script or _MARKS.fullmatch(script) or script[0] == "±":
        return script
    follows_number = re.search(r"(?<![^\W\d])\d[%*†‡\s]*$", before.replace(STYLE_CHANGE, ""))
    if follows_number and re.search(r"\d", script):
        return f" ({script.strip('()')})"
    return f"_{script}"


def plain(text: str) -> str:
    """Resolve the LINE_BREAK and STYLE_CHANGE markers, and normalise spaces and symbols."""
    text = re.sub(r"[^\S\x1e\x1f]+", " ", text).strip()
    text = re.sub(rf" ?{LINE_BREAK}\s*", LINE_BREAK, text)
    if STYLE_CHANGE in text:
        text = _RESTYLED_NUMBER.sub(r" (\1)", _SPLIT_DECIMAL.sub(r"\1", text))
        text = re.sub(rf"(?<=\d){STYLE_CHANGE}+(?=\d)", " | ", text)
    text = text.translate(_INVISIBLE)
    if _STACKED_NUMBERS.fullmatch(text):
        text = text.replace(LINE_BREAK, " / ")
    text = re.sub(rf"(?<=\w-){LINE_BREAK}", "", text)
    text = _MATH_LETTERS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = " ".join(text.translate(_SIGNS).replace("\ufe0f", "").split())
    # The brackets around a citation that was taken out.
    text = re.sub(r"( |^)(\([ ,;]*\)|\[[ ,;]*\])", "", text)
    text = re.sub(r"(?<=[\d%]) ?± ?", " ± ", text)
    return unicodedata.normalize("NFC", re.sub(r" (?=[,;)](?!\d))", "", text).strip())
