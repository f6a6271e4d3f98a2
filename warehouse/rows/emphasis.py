"""What is known of a table's bold and underline, beyond which cells have them."""

from warehouse.rows.base import FileRow, table


@table("emphasized_tables")
class EmphasizedTableRow(FileRow):
    """A table of a paper's source that has a bold or underlined cell."""

    table_id: str
    name: str
    """As the document numbers it."""
    ruled_rows: list[str]
    """The labels of the rows that have a rule above them."""
    reference_labels: list[str]
    """Of the rows and columns that may not compete for emphasis, such as `Human` or `Oracle`."""
    greyed_cells: list[str]
    """The ids of the cells that are printed in grey, as those that are not comparable often are."""


@table("emphasis_rules")
class EmphasisRuleRow(FileRow):
    """What a paper says that one style marks in one table."""

    table_id: str
    style: str
    """`bold` or `underline`."""
    marks: str
    """`best`, `second`, `several` (the best and those near it) or `other`."""
    words: str
    better: str | None
    scope: str
    """Whether it compares `all` rows or columns, those within `groups`, or only `some`."""
    loose: bool
    """Whether it may not be about each number of this table."""
    method: str = "rule"
    """`person` if the paper file gives it."""
