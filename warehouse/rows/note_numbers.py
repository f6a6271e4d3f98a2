"""The numbers that notes give as their papers' results."""

from warehouse.rows.base import FileRow, Json, table


@table("note_results")
class NoteResultRow(FileRow):
    """A number that a note gives as its paper's, and what one file of that paper says to it."""

    paper_file: str
    position: int
    """Among the note's numbers."""
    line: int
    text: str
    """As typed, with no sign, multiplier or unit."""
    outcome: str
    """`agrees`; `unknown`; or its fault: `differs`, `misplaced`, `split` or `absent`."""

    # The rest is kept only for a number at fault, and for the others with the same digits.
    table_id: str | None = None
    row_label: str | None = None
    column_label: str | None = None
    sentence: str | None = None
    is_gap: bool | None = None
    """Whether it is worded as a gain or a loss."""
    candidates: Json | None = None
    """What it should perhaps be: each with `text`, `cell_id`, `why`, `location`, `second_hand`."""
    printed_for: str | None = None
    """What the paper prints it for, if that is another row, column or split."""
    paper_column: str | None = None
    """The table and column of the first candidate, if it is a cell."""
    slip: str | None = None
    """Why another version of the paper would hardly explain it: `digit`, `place` or `size`."""
    severity: str | None = None
