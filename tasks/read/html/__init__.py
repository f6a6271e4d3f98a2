"""Reads a saved web page, such as arXiv's and ar5iv's. Nothing is fetched."""

import re
from pathlib import Path

from lxml import etree

from tasks.project.layout import read_text
from tasks.project.problems import InputError, Problem
from tasks.read.bylines import VERSIONED_ID, family_name, read_stamp
from tasks.read.document import Document, PrintedTable
from tasks.read.html.passages import PassageReader
from tasks.read.html.tables import find_tables, with_line_numbers
from tasks.read.html.text import Element, TextRenderer, inline_emphasis_rules, of_class
from tasks.read.identifiers import only_doi
from tasks.read.running_text import complete

MAX_BYTES = 64 * 2**20

_TABLE_IMAGE = re.compile(r"(?:\w+ )?table\b", re.IGNORECASE)
_ADDRESS = re.compile(rf"(?:^|arxiv\.org|^arXiv:|^\[)(?:/(?:abs|html)/)?{VERSIONED_ID}")


def read(path: Path, name: str) -> Document:
    root = _parse(read_text(path, name, MAX_BYTES), name)
    document = Document(find_tables(root), _title(root), _first_author(root))
    _identify(document, root)
    people = [TextRenderer().text(it) for it in of_class(root, "ltx_personname", "span")]
    document.byline = "; ".join(_meta(root, "citation_author") or people)
    document.doi = only_doi(" ".join(_meta(root, "citation_doi")))
    prose = PassageReader(root)
    document.passages, document.references = prose.passages, prose.references
    text = " ".join(map(str, root.itertext()))
    if "Conversion to HTML had a Fatal error" in text:
        document.gaps.append("Its conversion to HTML failed, so it is cut short. Use the PDF.")
    document.gaps += [
        f"Line {image.sourceline} shows a table as an image, which is not read."
        for image in root.iter("img")
        if _TABLE_IMAGE.match(image.get("alt", "")) and not [*image.iterancestors("figure")]
    ]
    return complete(document, text)


def tables_in_markup(text: str, name: str) -> list[PrintedTable]:
    """Read the HTML tables that are embedded in other text, such as Markdown."""
    return find_tables(_parse(text, name))


def _parse(text: str, name: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True)
    root = (
        etree.fromstring(with_line_numbers(text).encode(), parser)
        if re.search("<[a-zA-Z]", text)
        else None
    )
    if root is None or "\0" in text:
        raise InputError(Problem("It is not HTML saved as UTF-8 text.", name))
    # The parser stops at such an error and returns the page up to there.
    for error in parser.error_log.filter_from_fatals():
        fault = error.message.partition(",")[0].strip()
        raise InputError(Problem(f"It cannot be read to its end: {fault}.", name, error.line))
    inline_emphasis_rules(root)
    return root


def _meta(root: Element, *names: str) -> list[str]:
    return [
        meta.get("content", "")
        for name in names
        for meta in root.iterfind("head/meta")
        if name in (meta.get("name"), meta.get("property"))
    ]


def _title(root: Element) -> str | None:
    headings = [*of_class(root, "ltx_title_document", "h1"), *root.iterfind("head/title")]
    titles = [*_meta(root, "citation_title"), *(TextRenderer().text(it) for it in headings)]
    # This is what ar5iv calls a page whose title it did not convert.
    return next((it for it in titles if it and not it.endswith("Untitled Document")), None)


def _first_author(root: Element) -> str | None:
    for name in _meta(root, "citation_author"):
        return name.partition(",")[0].strip() if "," in name else family_name(name)
    for person in of_class(root, "ltx_personname", "span"):
        return family_name(TextRenderer().marked(person))
    return next(map(family_name, _meta(root, "author")), None)


def _identify(document: Document, root: Element) -> None:
    stamps = [TextRenderer().text(it) for it in root.iter("div") if it.get("id") == "watermark-tr"]
    bases = [base.get("href", "") for base in root.iterfind("head/base")]
    addresses = [*stamps, *bases, *_meta(root, "citation_arxiv_id", "og:url")]
    if found := next(filter(None, map(_ADDRESS.search, addresses)), None):
        document.arxiv, document.arxiv_version = found.groups()
    for stamp in stamps:
        read_stamp(stamp, document)
