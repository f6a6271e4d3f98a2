"""The claims that the record's own sentences make about papers' cells."""

from warehouse.rows.base import FileRow, table


@table("note_claims")
class NoteClaimRow(FileRow):
    """A claim that a note or a practice was found to make."""

    subject: str
    """The typed claim about the same cells, or else a row of `claims` from the same file."""
    paper_id: str
    document: str
    location: str
    sentence: str
    quote: str
    """A few words of the sentence, by which a caveat refers to it."""
    sure: bool
    """Whether the sentence can hardly mean other cells, or another paper."""
    answers: list[str]
    """The checks whose findings the note has already allowed for."""
    digest: str
    """Of all that checks and verdicts read of the claim. It leaves out the line."""


@table("claim_keys")
class ClaimKeyRow(FileRow):
    """An extracted claim. Two of a kind on the same cells, either way round, share a key."""

    subject: str
    cells_key: str


@table("quoted_factors")
class QuotedFactorsRow(FileRow):
    """A quoted cell whose row has no factors of its own, and so takes its source row's."""

    cell_id: str
    left_out: list[str]
    """The techniques that no label of its table names. The other rows are said to lack them only
    by default, so the source's having one shows no difference."""
