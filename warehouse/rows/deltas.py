"""The differences that papers' tables print."""

from warehouse.rows.base import FileRow, table


@table("deltas")
class DeltaRow(FileRow):
    """A difference, percentage of change or speed-up in a cell that has no `derived`."""

    paper_id: str
    table_id: str
    cell_id: str
    layout: str
    """`beside` a score in its cell, or alone in a `column` or a `row` of differences."""
    text: str
    digits: str
    """With `+` or `-` if it has a sign or an arrow."""
    unit: str | None
    """`%` or `×`."""
    score: str | None
    """The digits of the score that it stands beside."""
