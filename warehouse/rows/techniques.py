"""The techniques that papers and documents name."""

from warehouse.rows.base import FileRow, table


@table("techniques")
class TechniqueRow(FileRow):
    """A technique that a paper or a document names, or a word that narrows a practice's advice."""

    role: str
    """`recommends` or `setting` in a practice. Elsewhere `title`, `keywords` or `table rows`."""
    name: str
    """The vocabulary's first spelling, if it has one."""
    name_key: str


@table("credited_terms")
class CreditedTermRow(FileRow):
    """A term that a document credits its papers with, and what those papers have of it."""

    relation: str
    """Which papers: `own`, or those of the field `paper`, `source` or `introduced_by`."""
    term: str
    """As the document has it."""
    term_key: str
    kind: str
    """A listed `technique` or kind of `content`, or else an unlisted `name` or `phrase`."""
    form: str
    """How it is credited: a `Form` of `tasks.extract.notes.attributions`."""
    line: int
    evidence: str
    """The most that a paper has: `named`, `described`, `partial`, `bibliography` or `absent`."""
    sentence: str | None = None
    """This and the rest are given only if it is neither named nor described."""
    searched: list[str] | None = None
    """The spellings that were looked for."""
    missing_words: list[str] | None = None
    """Those of an unlisted term that no paper has."""
    cited_work: str | None = None
    """The entry of a bibliography that names it."""
    pattern: str | None = None
    """A regular expression for its spellings, with which a patch finds other papers."""


@table("searched_papers")
class SearchedPaperRow(FileRow):
    """A paper file in whose source a document's terms were looked for."""

    relation: str
    position: int
    """In the list of the relation's field, from 1."""
    note: str
    """The id of the paper's own note."""
    paper_id: str
    paper_file: str
    unread: str | None
    """Why the source may not be the whole paper."""
