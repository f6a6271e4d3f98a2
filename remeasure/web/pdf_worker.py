"""Draws one page of a PDF with its marks: a `PdfPage` as JSON on standard input, a PNG out."""

import json
import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image, ImageChops, ImageDraw

_SCALE = 2
_MOST_PIXELS_A_SIDE = 2000
# In pixels: how much of the page is kept above and below the marks, and around the text.
_AROUND_MARKS, _MARGIN = 230, 24
# A page break or a formula may cut a sentence. This many letters in a row are still that sentence.
_SHORTEST_MATCH = 25
_FILL, _OUTLINE = (255, 236, 160), (190, 60, 20)

Box = tuple[int, int, int, int]


class Span(NamedTuple):
    """Some characters of a page, by their positions in its text."""

    start: int
    end: int
    strong: bool


class Sheet:
    """One page, with its text and the spans to mark on it."""

    def __init__(self, pdf: pdfium.PdfDocument, number: int) -> None:
        self._number, self._page = number, pdf[number - 1]
        self._text_page = self._page.get_textpage()
        # One character at a time, since the text as a whole does not keep their positions.
        count = self._text_page.count_chars()
        self._text = "".join(
            chr(min(raw.FPDFText_GetUnicode(self._text_page, at), sys.maxunicode))
            for at in range(count)
        )
        self.spans: list[Span] = []

    def mark_cell(self, number: str, beside: Sequence[str], repeat: int, strong: bool) -> None:
        """In the line that has most of its row. If several lines fit as well, in each of them."""
        lines = [
            (sum(bool(_pattern(it).search(line[0])) for it in beside), found)
            for line in re.finditer(r"[^\r\n]+", self._text)
            if (found := list(_pattern(number).finditer(self._text, *line.span())))
        ]
        best = max((fit for fit, _ in lines), default=0)
        for found in (found for fit, found in lines if fit == best):
            self.spans.append(Span(*found[min(repeat, len(found) - 1)].span(), strong))

    def mark_sentence(self, pieces: Sequence[str]) -> bool:
        """Returns whether the page has its end. Only letters and digits are compared."""
        places = [at for at, it in enumerate(self._text) for _ in _letters(it)]
        wanted = [_letters(it) for it in pieces]
        sentence, ends = "".join(wanted), list(accumulate(map(len, wanted)))
        matcher = SequenceMatcher(None, _letters(self._text), sentence, autojunk=False)
        shortest = max(1, min(_SHORTEST_MATCH, len(sentence)))
        matches = [it for it in matcher.get_matching_blocks() if it.size >= shortest]
        for on_page, start, size in matches:
            parts = [(start, start + size, False)]
            parts += [(ends[at - 1], ends[at], True) for at in range(1, len(ends), 2)]
            for low, high, strong in parts:
                low, high = max(low, start), min(high, start + size)
                if low < high:
                    first, last = (places[on_page + it - start] for it in (low, high - 1))
                    self.spans.append(Span(first, last + 1, strong))
        return any(len(sentence) - it.b - it.size < shortest for it in matches)

    def picture(self, whole: bool) -> Image.Image:
        scale = min(_SCALE, _MOST_PIXELS_A_SIDE / max(self._page.get_size()))
        bitmap = self._page.render(scale=scale)
        image: Image.Image = bitmap.to_pil().convert("RGB")
        boxes = list(self._boxes(bitmap.get_posconv(self._page)))
        highlights = Image.new("RGB", image.size, "white")
        for box, _ in boxes:
            ImageDraw.Draw(highlights).rectangle(box, fill=_FILL)
        image = ImageChops.multiply(image, highlights)
        for box in (box for box, strong in boxes if strong):
            ImageDraw.Draw(image).rectangle(box, outline=_OUTLINE, width=2)
        left, top, right, bottom = ImageChops.invert(image).getbbox() or (0, 0, *image.size)
        if boxes and not whole:
            top = max(top, min(box[1] for box, _ in boxes) - _AROUND_MARKS)
            bottom = min(bottom, max(box[3] for box, _ in boxes) + _AROUND_MARKS)
        framed = Image.new("RGB", (right - left + 2 * _MARGIN, bottom - top + 2 * _MARGIN), "white")
        framed.paste(image.crop((left, top, right, bottom)), (_MARGIN, _MARGIN))
        ImageDraw.Draw(framed).text((4, 2), f"Page {self._number}", "grey", font_size=_MARGIN - 6)
        return framed

    def _boxes(self, positions: Any) -> Iterator[tuple[Box, bool]]:
        for start, end, strong in self.spans:
            rectangles = map(
                self._text_page.get_rect, range(self._text_page.count_rects(start, end - start))
            )
            corners = [
                (positions.to_bitmap(left, top), positions.to_bitmap(right, bottom))
                for left, bottom, right, top in rectangles
            ]
            # A number may come in pieces, as `4`, `.` and `80` do in a formula.
            for group in [sum(corners, ())] if strong and end - start < 12 else corners:
                if group:
                    xs, ys = zip(*group, strict=True)
                    yield (min(xs) - 4, min(ys) - 4, max(xs) + 4, max(ys) + 4), strong


def _pattern(number: str) -> re.Pattern[str]:
    spaced = re.escape(number).replace(r"\.", " ?[.:] ?")
    return re.compile(rf"(?<![\d.]){spaced}(?!\.?\d)")


def _letters(text: str) -> str:
    return "".join(
        it for each in text for it in unicodedata.normalize("NFKD", each).lower() if it.isalnum()
    )


def main() -> None:
    request = json.load(sys.stdin)
    pdf = pdfium.PdfDocument(request["path"])
    sheets = [Sheet(pdf, request["number"])]
    for cell in request["cells"]:
        sheets[0].mark_cell(**cell)
    # A location gives the page on which a paragraph starts. Its sentence may be on the next.
    unfinished = [it for it in request["sentences"] if not sheets[0].mark_sentence(it)]
    if unfinished and request["number"] < len(pdf):
        following = Sheet(pdf, request["number"] + 1)
        for pieces in unfinished:
            following.mark_sentence(pieces)
        sheets += [following] if following.spans else []
    pictures = [it.picture(request["whole"]) for it in [it for it in sheets if it.spans] or sheets]
    tops = [0, *accumulate(it.height for it in pictures)]
    joined = Image.new("RGB", (max(it.width for it in pictures), tops[-1]), "white")
    for picture, top in zip(pictures, tops, strict=False):
        joined.paste(picture, (0, top))
    joined.quantize(64, Image.Quantize.FASTOCTREE).save(sys.stdout.buffer, "PNG")


if __name__ == "__main__":
    main()
