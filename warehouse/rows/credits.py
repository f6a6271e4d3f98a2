"""The sentences that credit a result to a change, and what differs in the rows that they cite."""

from warehouse.rows.base import FileRow, table


@table("credits")
class CreditRow(FileRow):
    """An extracted claim that credits a change. Its two cells are in `claim_cells`."""

    subject: str
    table_name: str
    """As the document numbers it."""
    turned: bool
    """Whether the systems are the table's columns."""
    words: str
    """What the sentence credits, as it words it."""
    basis: str
    """What tied it to its cells: their two `scores`, their `gain`, one `score`, or `names`."""
    gain: str | None
    """As the sentence prints it."""
    sure: bool
    """Whether it plainly credits a change, and can hardly mean other cells."""


@table("credit_changes")
class CreditChangeRow(FileRow):
    """A factor in which the two systems of such a claim differ."""

    subject: str
    position: int
    factor: str
    words: str
    """What the paper calls it."""
    before: str
    after: str
    status: str
    """`credited`; `shared`, if the sentence gives it a part of the credit; `bundled` under a name
    that is credited; `follows` from what is credited; `admitted`, if it is only mentioned in or
    beside the sentence; or else `uncredited`."""
    source: str
    """Where it is shown: `tick`, `column`, `step`, `brackets`, `label`, `name`, `size`, `group`,
    `elsewhere` or `person`."""
    other_table: str | None
    """For `elsewhere`."""
    sure: bool
    """Whether the table plainly shows it, and shows it to be a choice rather than a result."""
