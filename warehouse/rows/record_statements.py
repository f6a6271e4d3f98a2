"""What documents say of the record itself, and what they have taken back."""

from dataclasses import dataclass, field

from warehouse.rows.base import FileRow, table


@table("document_roles")
class DocumentRoleRow(FileRow):
    """What kind of document a file is, by the record's conventions."""

    document: str
    role: str
    """`paper`, `reading`, `practice`, `theory` or `other`."""
    is_read: bool
    """Whether its status says that its paper has been read in full."""
    has_known_status: bool
    """Whether its status is one that a sentence can state, and so can be compared with one."""
    name_keys: list[str]
    """Of its aliases, and of its file's name unless that is an id. An empty note has none."""
    links: list[str]
    """The names of the notes that it links to."""


@dataclass(kw_only=True, slots=True)
class StatementRow(FileRow):
    """A sentence about the record, with what a patch needs to find it again."""

    document: str
    line: int
    kind: str
    sentence: str
    sentence_line: int
    typed: str
    words: str
    """The part of the sentence that a patch rewrites. Empty if there is none."""
    beside: list[str]
    """The other documents that its paragraph names."""


@table("absences")
class AbsenceRow(StatementRow):
    """Something that a document says the record lacks.

    `kind` says what `name` is: a paper's `id`, `author` or `title`; a `link` to any note; a `topic`
    with no paper, or one with no `note` of any kind; or a technique with no `origin`.
    """

    name: str
    name_key: str | None = None
    """An author's surname key, or else the name's key. The loader fills it in."""
    year: int | None
    is_inferred: bool
    """Whether the paper is named away from the statement, as by "it"."""
    is_ambiguous: bool
    """Whether its word for the record, such as "library", may mean something else."""


@table("field_statements")
class FieldStatementRow(StatementRow):
    """Something that a document says, and that front matter can settle."""

    target: str | None
    """The document that it names. None for itself, or its paper."""
    value: str | None
    """The status, tag or count that it states."""


@table("restatements")
class RestatementRow(FileRow):
    """A figure that follows from, or repeats, another part of the same document."""

    document: str
    line: int
    kind: str
    """A number of the `summary`, a `change` between two numbers, or the `count` of a list."""
    stated: str
    expected: str
    agrees: bool
    sentence: str


@table("corrections")
class CorrectionRow(FileRow):
    """Words or a number that a document or a changelog has taken back."""

    document: str
    line: int
    corrected: str | None
    """The document that had the error. A changelog's entry may not say."""
    kind: str
    """`words` or `number`."""
    old: str
    new: str | None
    context: str
    """The number's sentence, or the words that lead up to the quotation."""
    entry: str
    is_misattribution: bool
    """Whether the old words are said to be true of another paper."""
    old_key: str = ""
    new_key: str = ""
    context_words: list[str] = field(default_factory=list)
    """The telling words of `old` and `context`, in order. The loader fills in these three."""


@table("assertions")
class AssertionRow(FileRow):
    """A sentence that a document still asserts."""

    document: str
    line: int
    paragraph: int
    """The line on which its paragraph starts."""
    in_summary: bool
    sentence: str
    key: str
    """Its words outside quotations, with a space around each."""
    beside: list[str]
    """The documents that its paragraph names."""
