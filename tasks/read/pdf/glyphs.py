"""Takes a page's characters from PDFium, and corrects those that fonts map wrongly."""

import ctypes
import math
import re
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from tasks.read.pdf.geometry import Box
from tasks.read.typeset import is_grey

UNREADABLE = "�"

_ANGLE_STEP = 5
_LONGEST_FONT_NAME = 128
# Bitmap fonts state a size that has nothing to do with their glyphs.
_MOST_WIDTH_PER_SIZE = 3
_SMALLEST_STATED_SIZE = 1.0
_BITMAP_SIZE_PER_HEIGHT = 1.15

# PDFium's font weight is guessed from stem widths that TeX's fonts misstate, so names decide.
_BOLD_FONT = re.compile(
    r"bold|black|heavy|demi|nimbus\w*-medi|(?:cm|sf|ec|ae)(?:ss)?bx|cmb\d|cmmib|cmbsy|sfsx|sfrb"
    r"|(?:libertine|biolinum)[to][bz]|tx(?:b|tt?b)|rtxb|pxb|mtmib|[-,.]b[di]?(?:it)?$"
)
_SAME_MEANING = {
    # PDFium's two marks for a hyphen at the end of a line, and the soft hyphen.
    **dict.fromkeys("\x02\ufffe\xad", "-"),
    **dict.fromkeys("✔🗸", "✓"),
    **dict.fromkeys("✘✕✖", "✗"),
    **{ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"},
    "∗": "*",
}
# These fonts keep symbols where others keep digits and letters: a tick would be read as 3.
_SYMBOL_FONTS = {
    "dingbats": dict.fromkeys("34", "✓") | dict.fromkeys("5678", "✗"),
    "bbding": dict.fromkeys('!"', "✓") | dict.fromkeys("#$%", "✗"),
    "wingdings": dict.fromkeys("ü\uf0fc", "✓") | dict.fromkeys("û\uf0fb", "✗"),
    "msam": {"X": "✓", "F": "★", "H": "▼", "N": "▲"},
    "cmex": {},
}
# In TeX's fonts for formulas only some characters are mapped wrongly: ∞ would be read as 1.
_MATH_SIGNS = dict(zip("0123456789k", "′∞∈∋△▽/↦∀∃‖", strict=True))
_MATH_LETTERS = {":": ".", ";": ",", "=": "/", "\x0f": "ϵ", "`": "ℓ", "?": "⋆"}
_ASCII = {chr(code): chr(code) for code in range(ord("!"), ord("~") + 1)}
_SYMBOL_FONTS |= dict.fromkeys(("cmsy", "cmbsy", "lmmathsymbols"), _ASCII | _MATH_SIGNS)
_SYMBOL_FONTS |= dict.fromkeys(("cmmi", "lmmathitalic"), _ASCII | _MATH_LETTERS)
# LaTeX draws the diagonal of a corner cell with pieces of this font.
_SYMBOL_FONTS["line10"] = dict.fromkeys([*_ASCII, *map(chr, range(0x2700, 0x27C0))], "")


def _direct(function: Any, result: type) -> Any:
    """A function of PDFium without the conversion of its arguments, which is most of a call."""
    return ctypes.cast(function, ctypes.CFUNCTYPE(result))


# These are called for each character of a document.
_get_unicode = _direct(raw.FPDFText_GetUnicode, ctypes.c_uint)
_get_text_object = _direct(raw.FPDFText_GetTextObject, ctypes.c_void_p)
_get_origin = _direct(raw.FPDFText_GetCharOrigin, ctypes.c_int)
_get_box = _direct(raw.FPDFText_GetLooseCharBox, ctypes.c_int)


@dataclass(slots=True)
class Glyph:
    """One character, with coordinates on the page rotated so that the character is upright."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    angle: int
    after_space: bool
    bold: bool
    grey: bool = False


class _Style(NamedTuple):
    """What the characters of one text object share."""

    size: float
    angle: int
    bold: bool
    grey: bool
    family: str | None
    """Its key in `_SYMBOL_FONTS`, if its font is one of those."""


def read_glyphs(text_page: pdfium.PdfTextPage) -> Iterator[Glyph]:
    handle = text_page.raw
    x, y, rect = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
    to_x, to_y, to_rect = ctypes.byref(x), ctypes.byref(y), ctypes.byref(rect)
    styles: dict[int | None, _Style] = {}
    after_space = False
    for index, character in _characters(text_page):
        if character in " \xa0" or (
            character in "\r\n" and raw.FPDFText_IsGenerated(handle, index)
        ):
            after_space = character in " \xa0"
            continue
        owner = _get_text_object(handle, index)
        if owner not in styles:
            styles[owner] = _style(text_page, index)
        size, angle, bold, grey, family = styles[owner]
        _get_origin(handle, index, to_x, to_y)
        _get_box(handle, index, to_rect)
        left, baseline = x.value, -y.value
        box_left, top, right, bottom = rect.left, -rect.top, rect.right, -rect.bottom
        if angle:
            origin = Box(left, baseline, left, baseline).rotated(-angle)
            left, baseline = origin.left, origin.top
            box_left, top, right, bottom = Box(box_left, top, right, bottom).rotated(-angle).edges
        if size <= _SMALLEST_STATED_SIZE or right - box_left > _MOST_WIDTH_PER_SIZE * size:
            size = max(size, (bottom - top) * _BITMAP_SIZE_PER_HEIGHT)
        if size and (text := _corrected(character, family)):
            is_bold = bold or (character > "\uffff" and "BOLD" in unicodedata.name(character, ""))
            right = right if right > left else left
            yield Glyph(text, left, right, baseline, size, angle, after_space, is_bold, grey)
        after_space = False


def _characters(text_page: pdfium.PdfTextPage) -> Iterator[tuple[int, str]]:
    """PDFium can give a character in two halves, as UTF-16 does."""
    high = ""
    codes = map(_get_unicode, repeat(text_page.raw), range(text_page.count_chars()))
    for index, code in enumerate(codes):
        character = chr(code if code < sys.maxunicode else sys.maxunicode)
        if "\ud800" <= character <= "\udbff":
            high = character
            continue
        if high:
            whole = (high + character).encode("utf-16", "surrogatepass")
            character, high = whole.decode("utf-16", "replace")[-1], ""
        yield index, character


def _style(text_page: pdfium.PdfTextPage, index: int) -> _Style:
    handle, matrix = text_page.raw, raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(handle, index, matrix)
    direction = math.degrees(math.atan2(matrix.b, matrix.a))
    name = ctypes.create_string_buffer(_LONGEST_FONT_NAME)
    raw.FPDFText_GetFontInfo(handle, index, name, len(name), None)
    is_bold, family = _read_font_name(name.value)
    # Word makes a font bold that has no bold face by stroking its outlines.
    mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(handle, index))
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    raw.FPDFText_GetFillColor(handle, index, red, green, blue, alpha)
    return _Style(
        abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d),
        round(direction / _ANGLE_STEP) * _ANGLE_STEP % 360,
        is_bold or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE,
        is_grey(red.value, green.value, blue.value),
        family,
    )


@lru_cache(maxsize=2**10)
def _read_font_name(name: bytes) -> tuple[bool, str | None]:
    """Whether the font is bold, and its family among the `_SYMBOL_FONTS`."""
    font = name.decode("latin-1").lower()
    return bool(_BOLD_FONT.search(font)), next((it for it in _SYMBOL_FONTS if it in font), None)


@lru_cache(maxsize=2**12)
def _corrected(character: str, family: str | None) -> str:
    symbols = _SYMBOL_FONTS[family] if family else None
    if symbols is not None and (character in symbols or character.isascii()):
        return symbols.get(character, UNREADABLE)
    if character in _SAME_MEANING:
        return _SAME_MEANING[character]
    if unicodedata.decomposition(character).startswith("<font>") and character != "ℓ":
        # The bold and italic letters and digits of formulas.
        return unicodedata.normalize("NFKC", character)
    return UNREADABLE if unicodedata.category(character).startswith("C") else character
