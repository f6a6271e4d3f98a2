"""Reads a PDF's tables and its text from its characters and rules.

`glyphs` and `drawings` take these from PDFium, and `words` joins the glyphs. On each of the
`pages`, `captions` lead to `regions`, which are cut into `parts`, a table each. `layout` gives each
its `columns`, `headers`, `rows` and `spans`. The other lines become `text_blocks`, then `passages`.
"""

from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from tasks.project.problems import InputError, Problem
from tasks.read.document import Document
from tasks.read.pdf.drawings import read_drawings
from tasks.read.pdf.front_matter import front_matter
from tasks.read.pdf.glyphs import read_glyphs
from tasks.read.pdf.pages import read_page
from tasks.read.pdf.passages import read_passages
from tasks.read.pdf.words import words_by_angle
from tasks.read.references import parse_printed_references
from tasks.read.running_text import complete

MAX_BYTES = 200_000_000
MAX_PAGES = 1_000
MAX_PAGE_CHARACTERS = 100_000

# A scan may still carry a stamp or a page number as text.
_MOST_CHARACTERS_ON_SCAN = 100
_EXCERPT = "Save the pages with the tables as a PDF of their own."
_DAMAGED = "It is damaged, or is not a PDF. Download it again."
_LOCKED = "It is protected by a password. Save a copy without one."


def read(path: Path, name: str) -> Document:
    try:
        if (size := path.stat().st_size) > MAX_BYTES:
            raise _input_error(
                f"It is {size / 1e6:,.0f} MB, and the limit is {MAX_BYTES / 1e6:,.0f} MB. "
                + _EXCERPT,
                name,
            )
        with path.open("rb") as file:
            return read_stream(file, name)
    except OSError as error:
        raise _input_error(f"It cannot be read: {error.strerror}.", name) from error


def read_stream(file: BinaryIO, name: str) -> Document:
    try:
        with pdfium.PdfDocument(file) as pdf:
            return _read_pages(pdf, name)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise _input_error(_LOCKED if locked else _DAMAGED, name) from error


def page_count(path: Path) -> int:
    """Zero for a file that does not open as a PDF."""
    try:
        with pdfium.PdfDocument(path) as pdf:
            return len(pdf)
    except (OSError, pdfium.PdfiumError):
        return 0


def read_front_matter(path: Path) -> Document:
    """Only what the first page says of the paper, which is quick. Empty if it cannot be read."""
    with (
        suppress(OSError, pdfium.PdfiumError),
        pdfium.PdfDocument(path) as pdf,
        closing(pdf[0]) as page,
        closing(page.get_textpage()) as text_page,
    ):
        if text_page.count_chars() <= MAX_PAGE_CHARACTERS:
            return front_matter(words_by_angle(read_glyphs(text_page)))
    return Document([])


def _read_pages(pdf: pdfium.PdfDocument, name: str) -> Document:
    if len(pdf) > MAX_PAGES:
        raise _input_error(
            f"It has {len(pdf):,} pages, and the limit is {MAX_PAGES:,}. {_EXCERPT}", name
        )
    document = Document([])
    has_text, texts, lines = False, [], []
    for number in range(1, len(pdf) + 1):
        with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as text_page:
            if (characters := text_page.count_chars()) > MAX_PAGE_CHARACTERS:
                raise _input_error(
                    f"Page {number} has {characters:,} characters, and the limit is "
                    f"{MAX_PAGE_CHARACTERS:,}. Save a copy without that page.",
                    name,
                )
            has_text |= characters > _MOST_CHARACTERS_ON_SCAN
            texts.append(text_page.get_text_range())
            words = words_by_angle(read_glyphs(text_page))
            if number == 1:
                document = front_matter(words)
            content = read_page(words, read_drawings(page), number)
            document.tables += content.tables
            lines.append(content.lines)
    if not (has_text or document.tables):
        raise _input_error(
            "It has no text to read, so it is probably a scan. Use the paper's LaTeX or HTML, "
            "or a PDF whose text can be selected.",
            name,
        )
    document.passages = read_passages(lines, document.title)
    entries = [(it.text, it.place) for it in document.passages if it.kind == "reference"]
    document.references = parse_printed_references(entries)
    return complete(document, "\n".join(texts))


def _input_error(message: str, name: str) -> InputError:
    return InputError(Problem(message, name))
