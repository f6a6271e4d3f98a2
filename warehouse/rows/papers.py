"""Papers: their text, their cells, what those cells mean, and their claims."""

from dataclasses import field
from datetime import date

from warehouse.rows.base import FileRow, Json, table


@table("papers")
class PaperRow(FileRow):
    """A paper file."""

    paper_id: str
    title: str | None
    keys_within_title: list[str]
    """Of each part of the title that may name a technique."""
    first_author: str | None
    first_author_keys: list[str]
    """The parts of the name, equal for Müller and Mueller."""
    arxiv: str | None
    arxiv_version: str | None
    published: date | None
    version_date: date | None
    record: str | None
    """The id of its note in the record."""


@table("cells")
class CellRow(FileRow):
    """A printed cell, with the meanings that won for it when it was loaded.

    The view `cell_meanings` says how each meaning is known. Names are the same if their keys or
    ids are equal. A `_resolved` column says whether the name is a known one.
    """

    cell_id: str
    paper_id: str | None = None
    document: str | None = None
    """The note that prints it, for a cell of the record."""
    table_id: str | None = None
    """Null for a number from prose."""
    caption: str | None = None
    row_label: str
    column_label: str | None = None
    position: int
    location: str

    text: str
    status: str
    digits: str | None = None
    """The value as a decimal string whose last digit is the last one printed."""
    value: float | None = None
    rounding_tolerance: float | None = None
    power: int | None = None
    """The power of ten that was multiplied into the value: 6 for 223M."""
    parts: list[float] | None = None
    unit: str | None = None
    uncertainty: float | None = None
    uncertainty_tolerance: float | None = None
    bold: bool = False
    underline: bool = False

    annotated: bool
    role: str | None = None
    """`score`, `size`, `setting` or `difference`. Null where that is not known."""
    better: str | None = None
    """`higher` or `lower`, where an arrow, the caption or the metric says which is better."""
    origin: str | None = None
    """`own`, `quoted` or `rerun`. Null where the paper does not say."""
    described: bool
    """Whether the row's factors say all that its label says."""
    derived: bool
    second_hand: bool
    factors: dict[str, str]
    system: str | None = None
    dataset: str | None = None
    """As the paper file or a leaderboard's own field states it."""
    inferred_dataset: str | None = None
    """As the labels or the text name it. What is inferred is kept apart from what is stated,
    since a check may open a ticket on the strength of the stated alone."""
    dataset_name: str | None = None
    """The catalogue's spelling of `dataset`, if it has one."""
    metric: str | None = None
    """As the paper file states it, or a heading that is only a metric of the vocabulary."""
    inferred_metric: str | None = None
    metric_origin: str | None = None
    """`named` for this column or row, `inherited` from the table, or inherited and `doubtful`.
    `heading`: only the column's heading names it, in a table that no person has described."""
    shots: int | None = None
    split: str | None = None
    inferred_split: str | None = None
    method: str = "rule"
    """`person` if a person gave any of its meanings."""
    scoring: str | None = None
    runs: int | None = None
    uncertainty_kind: str | None = None

    row_label_key: str
    column_label_key: str | None = None
    factor_keys: dict[str, str] | None = None
    """Equal for two spellings of one setting, in any paper. Null for an unannotated cell."""
    dataset_id: str | None = None
    dataset_resolved: bool = False
    dataset_languages: str | None = None
    dataset_key: str | None = None
    """The letters and digits of `dataset`, which tickets' evidence is made of. To compare
    datasets, use `dataset_id`: this is equal for HumanEval and HumanEval+."""
    split_key: str | None = None
    split_resolved: bool = False
    scoring_key: str | None = None

    @property
    def known_dataset(self) -> str | None:
        return self.dataset_name or self.inferred_dataset

    @property
    def known_metric(self) -> str | None:
        return self.metric or self.inferred_metric


@table("meanings")
class MeaningRow(FileRow):
    """One thing that is known about the cells of a table, or of one of its rows or columns."""

    table_id: str | None
    row_label: str | None
    column_label: str | None
    """With both labels it is about one cell, and with neither about the whole table."""
    aspect: str
    """system, dataset, metric, shots, split or scoring."""
    value: str
    name_id: str
    resolved: bool
    method: str
    """`person` or `rule`."""
    words: str
    """What it rests on: a label, a caption or a sentence, or what the person typed."""


@table("table_entries")
class TableEntryRow(FileRow):
    """The line at which a paper file lists a table, and so where its annotations go."""

    paper_id: str
    table_id: str
    location: str


@table("table_footnotes")
class TableFootnoteRow(FileRow):
    """A note that is printed under a table or hangs on one of its cells."""

    table_id: str
    position: int
    text: str


@table("row_citations")
class RowCitationRow(FileRow):
    """A work that a table's row cites, by its citation key or its address."""

    table_id: str
    row_label: str
    position: int
    target: str


@table("passages")
class PassageRow(FileRow):
    """A heading, paragraph, caption or other piece of a paper's source, in reading order."""

    paper_id: str
    position: int
    kind: str
    section: str | None
    text: str
    location: str


@table("source_texts")
class SourceTextRow(FileRow):
    """The distinct numbers and words of a paper's source."""

    whole: bool
    """Whether the source is the whole paper rather than an excerpt."""
    numbers: list[str]
    words: list[str]


@table("quotes")
class QuoteRow(FileRow):
    """A cell that the paper file says was copied from another table."""

    cell_id: str
    quoted_paper: str
    quoted_table: str
    quoted_row: str
    quoted_row_key: str
    quoted_column: str | None
    quoted_column_key: str | None


@table("derivations")
class DerivationRow(FileRow):
    """One operand of a derived cell, which is the mean of its operands or of their gaps."""

    cell_id: str
    measure: str
    operand_cell: str
    baseline_cell: str | None


@table("claims")
class ClaimRow(FileRow):
    """A claim that a paper file gives, or that a sentence of the paper's source makes."""

    subject: str
    """PAPER/CLAIM."""
    paper_id: str
    claim_id: str
    location: str
    method: str = "person"
    """`person` if it was typed, and `rule` if it was extracted."""
    sentence: str | None = None
    kind: str
    metric: str | None
    credits: list[str] = field(default_factory=list)
    credit_keys: list[str] = field(default_factory=list)
    measure: str = "difference"
    stated: str | None = None
    stated_low: str | None = None
    stated_high: str | None = None
    stated_within: str | None = None
    holds_in: int | None = None
    trend: str | None = None
    scope: Json | None = None
    scope_keys: Json = field(default_factory=dict)
    """For each dimension's key, its name as typed, and its values as typed by their keys."""
    reruns: str | None = None


@table("claim_cells")
class ClaimCellRow(FileRow):
    """Two cells that a claim compares. A `pair` has a row for each column that it averages."""

    subject: str
    pair: int
    treatment_cell: str
    baseline_cell: str | None


@table("trend_cells")
class TrendCellRow(FileRow):
    """A cell that bears on a trend. The cells of one series differ only in the trend's factor."""

    subject: str
    series: int
    level: float
    cell_id: str


@table("ablations")
class AblationRow(FileRow):
    """Two cells of a claim's own paper that differ only in the factors that it credits."""

    subject: str
    treatment_cell: str
    """Which of the claim's own comparisons they bear on."""
    without_cell: str
    with_cell: str


@table("statements")
class StatementRow(FileRow):
    """A place in the record that states a claim."""

    subject: str
    document: str
    quote: str
    caveat: str | None
    caveats: dict[str, str] | None
    """By check, where one caveat does not answer them all."""


@table("summaries")
class SummaryRow(FileRow):
    """A row or column whose label calls it an average or a total, and that has no `derived`."""

    paper_id: str
    table_id: str
    axis: str
    """`row` or `column`."""
    label: str
    kind: str
    """`average`, `total` or `overall`."""
    words: str
    """The part of the label that says so."""
    explicit: bool
    """Whether those words say nothing else."""
