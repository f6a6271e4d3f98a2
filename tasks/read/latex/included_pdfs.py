"""Reads the PDF of a source whose LaTeX only wraps it, as `\\includepdf` does."""

import io
import posixpath

from tasks.project.problems import InputError, Problem
from tasks.read.document import Document
from tasks.read.latex.sources import Source
from tasks.read.latex.tokens import Stream, Token, as_typed

# A wrapper may still have a title page with an abstract.
_MOST_WORDS_IN_WRAPPER = 400
_LONGEST_CALL = 200


def included_pdfs(tokens: list[Token]) -> list[str]:
    """The names of the PDFs whose pages the paper includes, as typed."""
    names: list[str] = []
    for at, token in enumerate(tokens):
        if token.text in ("\\includepdf", "\\includepdfmerge"):
            typed = as_typed(Stream(tokens[at + 1 : at + _LONGEST_CALL]).arguments("om")[1])
            listed = typed.split(",") if token.text.endswith("merge") else [typed]
            # \includepdfmerge lists page ranges between its files.
            names += [it.strip(' "') for it in listed if it.strip("0123456789-{} ") or typed == it]
    return list(dict.fromkeys(names))


def is_wrapper(document: Document) -> bool:
    words = sum(len(passage.text.split()) for passage in document.passages)
    return not document.tables and words <= _MOST_WORDS_IN_WRAPPER


def read_included(source: Source, names: list[str]) -> Document:
    """Read the PDFs as one document, which has the title and author of the first that has any."""
    # PDFium is imported only for a source that needs it.
    from tasks.read.pdf import read_stream

    whole = Document([])
    for typed in names:
        file = posixpath.normpath(posixpath.join(posixpath.dirname(source.main), typed))
        file += "" if file.lower().endswith(".pdf") else ".pdf"
        if (data := source.data(file)) is None:
            message = f"It only includes {typed}, which is not in its folder. Use the paper's PDF."
            raise InputError(Problem(message, source.name))
        place = source.place(file)
        part = read_stream(io.BytesIO(data), source.name + place)
        for row in (row for table in part.tables for row in table.rows):
            row.place = place + row.place
        for passage in part.passages:
            passage.place = place + passage.place
        for reference in part.references:
            reference.place = place + reference.place
        whole.title = whole.title or part.title
        whole.first_author = whole.first_author or part.first_author
        whole.byline = whole.byline or part.byline
        whole.tables += part.tables
        whole.passages += part.passages
        whole.references += part.references
        whole.gaps += part.gaps
        whole.prose_gaps += part.prose_gaps
        whole.other_text += f"{part.other_text}\n"
    return whole
