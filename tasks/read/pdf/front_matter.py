"""Reads the title, the authors, the DOI and arXiv's stamp from the first page."""

import re

from tasks.read.bylines import family_name, read_stamp
from tasks.read.document import Document
from tasks.read.identifiers import only_doi
from tasks.read.pdf.geometry import TextRun, Word, usual_size
from tasks.read.pdf.text_patterns import unwrapped
from tasks.read.pdf.words import lines_of, split_at_gaps

_MARKS = re.compile(r"\^\S*|[*†‡§¶⋆♠♣♦♢♡♥�\d]")
_NO_NAME = re.compile(r"anonymous|abstract|paper|submission|@", re.IGNORECASE)

# Lengths are in font sizes.
_SMALLEST_TITLE = 1.15
_SAME_SIZE = 0.05
_WIDEST_TITLE_PITCH = 1.9
_GAP_BETWEEN_NAMES = 0.7
_FEWEST_TITLE_LETTERS = 4
_WORDS_IN_NAME = range(2, 6)
# Where no "Abstract" ends it.
_LINES_IN_BYLINE = 8


def front_matter(words: dict[int, list[Word]]) -> Document:
    """Return a document with only metadata. A field that is not clear stays None."""
    document = Document([])
    lines = sorted(lines_of(words.get(0, [])), key=lambda it: (round(it.baseline), it.left))
    if title := _title(lines):
        document.title = unwrapped(line.text for line in title).rstrip("*†‡ ")
        under = [line for line in lines if line.top > title[-1].bottom and len(line.text) > 3]
        document.first_author = _first_author(under[0]) if under else None
        document.byline = _byline(under)
    # Any other DOI on the page is that of a cited paper.
    document.doi = only_doi("\n".join(it.text for it in lines if "doi" in it.text.lower()))
    # An id in upright text may be that of a cited paper.
    for line in lines_of(words.get(90, [])):
        read_stamp(line.text, document)
    return document


def _title(lines: list[TextRun]) -> list[TextRun]:
    worded = [it for it in lines if sum(map(str.isalpha, it.text)) >= _FEWEST_TITLE_LETTERS]
    if not worded:
        return []
    # A figure beside the abstract can have larger letters than the title.
    floor = min(
        (it.top for it in worded if it.text.lower().startswith("abstract")),
        default=(lines[0].top + lines[-1].top) / 2,
    )
    heading = [it for it in worded if it.bottom < floor] or worded
    largest = max(line.size for line in heading)
    if largest < _SMALLEST_TITLE * usual_size(word for line in lines for word in line.words):
        return []
    title: list[TextRun] = []
    for line in (it for it in heading if it.size > (1 - _SAME_SIZE) * largest):
        if title and line.baseline - title[-1].baseline > _WIDEST_TITLE_PITCH * largest:
            break
        title.append(line)
    return title


def _byline(under_title: list[TextRun]) -> str:
    ends = (at for at, it in enumerate(under_title) if it.text.lower().startswith("abstract"))
    return " ".join(it.text for it in under_title[: next(ends, _LINES_IN_BYLINE)])


def _first_author(line: TextRun) -> str | None:
    first = split_at_gaps(line.words, _GAP_BETWEEN_NAMES)[0].text
    name = re.split(r",|;| and | & | · ", _MARKS.sub(",", first).lstrip(", "))[0].split()
    if len(name) not in _WORDS_IN_NAME or _NO_NAME.search(first) or not name[-1][0].isupper():
        return None
    family = family_name(" ".join(name))
    return family.title() if family and family.isupper() else family
