"""What the second reader proposed, as far as its quotations and cells are in the documents."""

from warehouse.rows.base import FileRow, table


@table("proposed_contradictions")
class ContradictionRow(FileRow):
    """A statement of a note that a model says its paper does not bear out."""

    document: str
    """The note's id when the model was asked."""
    statement_key: str
    statement: str
    quote: str
    """The part of the statement that is at issue."""
    kind: str
    """`absent`, `reversed`, `qualifier` or `confound`."""
    paper_id: str
    paper_file: str
    paper_quote: str
    """The whole sentences that the model quoted from."""
    paper_location: str
    reason: str | None
    """In the model's own words."""
    model: str


@table("note_statements")
class NoteStatementsRow(FileRow):
    """What a note with proposed contradictions says now. It is deleted when the note changes."""

    paper_ids: list[str]
    lines: dict[str, str]
    """The line of each statement, by its key."""


@table("proposed_claims")
class ProposedClaimRow(FileRow):
    """The model that proposed a claim of `internal.claims`."""

    subject: str
    model: str
    in_percent: bool
    """Whether its figure has a percent sign, which may mean points or a share."""


@table("proposed_meanings")
class ProposedMeaningRow(FileRow):
    """What a model read of a cell, where neither a person nor a rule has. No check uses it."""

    cell_id: str
    system: str | None = None
    dataset: str | None = None
    metric: str | None = None
    shots: int | None = None
    split: str | None = None
    words: str
    """The quotations that it rests on."""
