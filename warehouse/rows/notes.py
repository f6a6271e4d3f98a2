"""The record's documents, and what they state."""

from datetime import date

from warehouse.rows.base import FileRow, table


@table("documents")
class DocumentRow(FileRow):
    """A note or a practice of the record."""

    document: str
    formerly: list[str]
    title: str | None
    title_keys: list[str]
    """Of the whole title, and of its part before a colon."""
    keys_within_title: list[str]
    """Of each part of the title that may name a technique."""
    status: str | None
    standing: str
    """`current`; `retired` by its status; or `journal`, for a dated entry, which is history."""
    version: str | None
    filed: date | None
    published: date | None
    first_author: str | None
    first_author_keys: list[str]
    """The parts of the name, equal for Müller and Mueller."""
    surname_key: str | None
    arxiv: str | None
    """As typed. `arxiv_id` is the bare id, from this field or from another such as `url`."""
    arxiv_id: str | None
    arxiv_version: str | None
    doi: str | None
    url: str | None
    consensus: str | None
    tags: list[str]
    keywords: list[str]
    empty_relations: list[str]
    """The relations that are given as [], which says that somebody looked and found none."""
    citekey: str | None = None
    year: int | None = None
    """As a reference manager gives it, which is often the year of a conference."""
    text: str
    """What the document says today: its history and comments are blanked, line for line."""


@table("document_links")
class DocumentLinkRow(FileRow):
    """A reference from one document to another, in its front matter or its prose."""

    document: str
    relation: str
    position: int
    target: str
    line: int


@table("prose_numbers")
class ProseNumberRow(FileRow):
    """A number in a document's prose."""

    document: str
    line: int
    text: str
    status: str
    value: float | None
    rounding_tolerance: float | None
    parts: list[float] | None
    unit: str | None
    uncertainty: float | None
    context: str


@table("citations")
class CitationRow(FileRow):
    """A place where a document names both a paper's authors and its id."""

    document: str
    line: int
    target: str
    first_authors: list[str]
    """Any of them may be the one that is meant."""
    first_author_keys: list[str] | None = None
    """The parts of those names. The loader fills them in."""
    year: int | None
    text: str
