"""The rankings that papers' sentences state, and the cells that they compare."""

from warehouse.rows.base import FileRow, table


@table("rankings")
class RankingRow(FileRow):
    """A clause that ranks systems, as a statement about one table that has them."""

    ranking_id: str
    """Equal for the tables that one clause may be about."""
    paper_id: str
    table_id: str
    table_name: str
    claim: str | None
    """The `subject` of the claim that it is stored as."""
    sentence: str
    location: str
    words: str
    """Those that rank: "outperforms", "lowest"."""
    negated: bool
    by_much: bool
    """Whether it says "significantly" or the like."""
    form: str
    """`verb`, `comparative`, `change`, `superlative`, or `parity` for "on par with", which is
    stored as a denial of being worse."""
    extent: str
    """Where it is said to hold: `plain`, `all`, `all_datasets`, `most`, `count`, `average` or
    `some`. With `all_datasets`, one metric for each dataset is enough."""
    holds_in: int | None
    out_of: int | None
    basis: str | None
    """What points to this table: a citation in the `sentence`, its `passage`, `nearby` or its
    `section`, or that it is part of an excerpt with `only` one table. It is `paper` if nothing
    points to any table, and null if something points to another."""
    in_short_paper: bool
    """Whether the paper is so short that its text can be about no results but its tables'."""
    doubts: list[str]
    """Why the sentence may mean other cells."""


@table("ranking_cells")
class RankingCellRow(FileRow):
    """Two cells that a ranking compares. Of several variants, the two that suit it best."""

    ranking_id: str
    table_id: str
    part: int
    """Each part is claimed by itself: one for each subject, rival and condition that is named."""
    position: int
    subject_cell: str
    rival_cell: str
    sign: int
    """1 if the subject's number is said to be the greater, leaving aside any "not"."""
    subject_is_better: bool
    """Whether that would make the subject the better."""
    dataset: str
    """Equal for comparisons that differ only in their metric."""
    is_average: bool
    open_field: bool
    """Whether the rival is one of all the other lines, of which the authors may mean only some."""
