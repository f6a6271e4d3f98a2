"""What every reader returns: a document's tables as printed, its passages and its references."""

from dataclasses import dataclass, field
from typing import Literal

PassageKind = Literal[
    "title", "abstract", "heading", "paragraph", "caption", "footnote", "reference"
]


@dataclass
class PrintedCell:
    """One cell as printed, before it is known to be a header, a label or a value."""

    text: str
    """Plain Unicode with no markup. A superscript follows `^`: 9.6·10^18. A tick is ✓ or ✗."""
    columns: int = 1
    rows: int = 1
    """How many rows it spans. As in HTML, the later rows have no cell in its columns."""
    cites: list[str] = field(default_factory=list)
    """Keys of the document's `references`, or the addresses that the cell links to."""
    bold: bool = False
    """Whether its first number or word is bold: true of `**2.5** ± 0.1`, not of `2.5 (**+1**)`."""
    underline: bool = False
    grey: bool = False


@dataclass
class PrintedRow:
    """One row of a table as printed, with its location."""

    cells: list[PrintedCell]
    place: str
    """What follows the source's name in a location: `:12`, `/results.tex:40` or `, page 8`."""
    rule_above: bool = False
    """Whether a rule across the whole table stands above it."""


@dataclass
class PrintedTable:
    """One table as printed, with its caption and notes."""

    rows: list[PrintedRow]
    name: str | None = None
    """As the document numbers it: `Table 2`. The parts of one float share their name."""
    anchor: str | None = None
    """Its LaTeX label or HTML id."""
    caption: str | None = None
    header_rows: int | None = None
    """Given only where the format says so beyond doubt, like `label_columns`."""
    label_columns: int | None = None
    dataset: str | None = None
    split: str | None = None
    footnotes: list[str] = field(default_factory=list)
    """The notes that are printed under it or attached to its cells, each with its mark."""


@dataclass
class Passage:
    """A piece of a document's running text."""

    kind: PassageKind
    text: str
    """On one line, with citations as printed. A caption starts with its `Table 2:`."""
    place: str
    """What follows the source's name in a location, as for a row."""
    section: str | None = None
    """The nearest heading above it."""
    cites: list[str] = field(default_factory=list)
    """Keys of the document's `references`, or the addresses that the passage links to."""


@dataclass
class Reference:
    """One entry of a bibliography. A field that cannot be told from the entry is None."""

    key: str
    """What `cites` calls it: a BibTeX key, an HTML id, or in a PDF `[12]` or `Lee, 2020a`."""
    text: str
    place: str
    label: str | None = None
    """How the document's text cites it: `12`, `ABC+20` or `Lee et al. (2020a)`."""
    first_author: str | None = None
    """The family name."""
    year: int | None = None
    title: str | None = None
    arxiv: str | None = None
    """The id, without a version."""


@dataclass
class Document:
    """Everything that was read from one file."""

    tables: list[PrintedTable]
    title: str | None = None
    first_author: str | None = None
    """The family name."""
    arxiv: str | None = None
    arxiv_version: str | None = None
    version_date: str | None = None
    """As 2021-02-23, from arXiv's stamp."""
    doi: str | None = None
    """Bare and in lower case."""
    byline: str = field(default="", compare=False, repr=False)
    """The block of authors, with any affiliations. Empty if it was not found."""
    gaps: list[str] = field(default_factory=list)
    """What could not be read, in sentences."""
    prose_gaps: list[str] = field(default_factory=list)
    """Those of the `gaps` that hide no result: tables of prompts or examples."""
    passages: list[Passage] = field(default_factory=list, compare=False, repr=False)
    """In reading order. Empty for a format that has only tables."""
    references: list[Reference] = field(default_factory=list, compare=False, repr=False)
    other_text: str = field(default="", compare=False, repr=False)
    """The words and numbers in no passage or table, such as those of figures and formulas."""

    @property
    def text(self) -> str:
        """All its words and numbers, in no set order. Empty for a format that has only tables."""
        if not (self.passages or self.other_text):
            return ""
        cells = (cell.text for table in self.tables for row in table.rows for cell in row.cells)
        return "\n".join([*(passage.text for passage in self.passages), *cells, self.other_text])
