"""The values and gains that a paper's sentences state, and the cells that they are tied to."""

from warehouse.rows.base import FileRow, table


@table("stated_figures")
class StatedFigureRow(FileRow):
    """A number in a sentence that is tied to cells, whether or not it agrees with them."""

    paper_id: str
    figure: int
    """Its position among the paper's figures."""
    claim: str | None
    """The subject of its claim. A doubtful tie makes no claim."""
    sentence: str
    location: str
    text: str
    digits: str
    unit: str | None
    hedge: str | None
    gain: bool
    """Whether it is tied to the gap between cells rather than to one cell."""
    direction: str | None = None
    """`higher`, `lower`, `better` or `worse`, where the sentence says so of the treatment."""
    table_name: str
    grounds: list[str]
    """Why it is taken to be about these cells, as phrases."""
    doubt: str | None
    """Why it may be about something else."""
    printed_in: str | None = None
    """Another cell of the same row or column that does print this number."""


@table("stated_figure_cells")
class StatedFigureCellRow(FileRow):
    """The cell of a stated value, or one of the pairs that a stated gain is the mean gap of."""

    paper_id: str
    figure: int
    position: int
    treatment_cell: str
    treatment_digits: str
    """A cell such as `84.2/83.4` has several numbers. This is the one that is meant."""
    baseline_cell: str | None
    baseline_digits: str | None
