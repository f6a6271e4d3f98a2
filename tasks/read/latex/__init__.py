"""Reads a LaTeX file, folder or arXiv source, without running TeX.

`sources` finds the files, and `expansion` makes them one list of `tokens`. There `floats` finds
the tables, `tabulars` cuts them into cells, and `text` says what each cell prints.
`passages` reads the running text, and `bibliography` the references.
"""

from pathlib import Path

from tasks.project.problems import InputError, Problem
from tasks.read.document import Document
from tasks.read.latex.bibliography import cited_names, read_references
from tasks.read.latex.expansion import Expander
from tasks.read.latex.floats import find_tables
from tasks.read.latex.front_matter import byline, first_author, title
from tasks.read.latex.included_pdfs import included_pdfs, is_wrapper, read_included
from tasks.read.latex.passages import read_passages
from tasks.read.latex.sources import open_source
from tasks.read.latex.tabulars import Definitions
from tasks.read.running_text import complete


def read(path: Path, name: str) -> Document:
    source = open_source(path, name)
    try:
        expander = Expander(source)
        tokens = expander.expand()
        bibliography = source.text(source.main.removesuffix(".tex") + ".bbl")
        names = cited_names(bibliography or source.text(source.main) or "")
        definitions = Definitions(expander.column_types, names)
        tables, captions, gaps = find_tables(tokens, definitions, name)
        gaps += [
            f"It inputs {typed}, which is not in its folder. Any table there is left out."
            for typed in expander.missing_inputs
        ]
        text = "".join(f"{it.text} " if it.text.startswith("\\") else it.text for it in tokens)
        heading = title(tokens, expander)
        document = Document(
            tables, heading.text if heading else None, first_author(tokens), gaps=gaps
        )
        document.byline = byline(tokens)
        document.references = read_references(source, tokens, expander.bibliography, names)
        document.passages = [heading] if heading else []
        document.passages += read_passages(tokens, captions, document.references)
        pdfs = included_pdfs(tokens)
        if pdfs and is_wrapper(document):
            return read_included(source, pdfs)
        document.gaps += [f"It includes the pages of {it}, which are not read." for it in pdfs]
        return complete(document, text)
    except RecursionError:
        raise InputError(Problem("Its braces are nested too deeply to read.", name)) from None
