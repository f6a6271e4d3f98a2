"""The schema of a paper file."""

import datetime
import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from tasks.project.claims import Annotations, Claim, Measure, Quotation
from tasks.project.validation import (
    FORMAT,
    AnyCase,
    Format,
    Identifier,
    Schema,
    Text,
    Texts,
    typed_level,
)

ARXIV_ID = re.compile(
    r"(?:arxiv[:-] ?|(?:https?://)?(?:"
    r"(?:[\w.]+\.)?ar[x5]iv\.org/(?:abs|pdf|html|src|e-print)/|(?:dx\.)?doi\.org/10\.48550/arxiv\."
    r"))?(\d{4}\.\d{4,5}|[a-z.-]+/\d{7})(v\d+)?(?:\.pdf)?/?(?:[?#]\S*)?",
    re.IGNORECASE,
)
_WEIGHTED = "weighted"


def _dashed_date(typed: object) -> object:
    # pydantic would read a bare `2020` as seconds since 1970.
    if not (parts := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)([T ].*)?", str(typed))):
        raise ValueError("Give a date as year-month-day, such as 2020-10-08.")
    return f"{parts[1]}-{parts[2]:0>2}-{parts[3]:0>2}"


Date = Annotated[datetime.date, BeforeValidator(_dashed_date)]


def _numbered_version(typed: str) -> str:
    if not (found := re.fullmatch(r"v?(\d+)", typed, re.IGNORECASE)):
        raise ValueError(f'"{typed}" is not a version such as v2.')
    return f"v{found[1]}"


def _bare_doi(typed: str) -> str:
    if not (found := re.search(r"\b10\.\d{4,9}/\S+$", typed)):
        raise ValueError(f'"{typed}" is not a DOI such as 10.18653/v1/2020.acl-main.1.')
    return found[0].lower()


Version = Annotated[Text, AfterValidator(_numbered_version)]


class OtherVersion(Schema):
    """What arXiv lists for a version of the paper other than the one that was read."""

    version: Version
    date: Date | None = None
    title: Text | None = None
    first_author: Text | None = None


class Derivation(Schema):
    """How a column follows from others: their average, or their mean gap to a baseline."""

    of: Texts | None = None
    """Omitted: all the columns that are not derived."""
    baseline_row: Text | None = None
    baseline_column: Text | None = None
    measure: Measure = "difference"

    @classmethod
    def expand_shorthand(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        if given.lower() in ("average", "mean"):
            return {}
        if given.lower() == _WEIGHTED or typed_level(given) is True:
            return {"of": []}  # Derived in some way that is not stated, and so not checked.
        raise ValueError(
            "Give `average`, `weighted`, `true`, or a formula such as {baseline_row: LayerNorm}."
        )

    @model_validator(mode="after")
    def _has_one_baseline_at_most(self) -> Self:
        if self.baseline_row and self.baseline_column:
            raise ValueError("Give `baseline_row` or `baseline_column`, not both.")
        if self.measure == "relative_percent" and not (self.baseline_row or self.baseline_column):
            raise ValueError("A percentage needs a `baseline_row` or a `baseline_column`.")
        return self


def _false_is_none(given: object) -> object:
    return None if isinstance(given, str) and typed_level(given) is False else given


def _weighted_is_true(given: object) -> object:
    return True if isinstance(given, str) and given.lower() == _WEIGHTED else given


class CellAnnotations(Annotations):
    """What a paper file may say about the cells of a table, a row or a column."""

    better: Annotated[Literal["higher", "lower"], AnyCase] | None = None
    origin: Annotated[Literal["own", "quoted", "rerun"], AnyCase] | None = None
    shares: bool | None = None
    """False: the numbers are not parts of one whole, and need not add up to 100."""
    reference: bool | None = None
    """True: they are printed only for reference, and do not compete for bold or underline."""


class ColumnEntry(CellAnnotations):
    """What a paper file says about a column."""

    derived: Annotated[Derivation | None, BeforeValidator(_false_is_none)] = None


class RowEntry(CellAnnotations):
    """What a paper file says about a row."""

    quotes: Quotation | None = None
    derived: Annotated[bool | None, BeforeValidator(_weighted_is_true)] = None
    """Given either way, the row is not checked as an average or a total."""


EmphasisRule = Annotated[Literal["best", "best_in_group", "second", "several", "other"], AnyCase]


class Table(CellAnnotations):
    """A table that is typed under `grid`, or taken `from` the paper's source."""

    id: Identifier
    caption: Text | None = None
    grid: str | None = None
    from_source: Text | None = Field(None, alias="from")
    header_rows: int | None = Field(None, ge=0)
    label_columns: int | None = Field(None, ge=0)
    bold: EmphasisRule | None = None
    underline: EmphasisRule | None = None
    rows: dict[str, RowEntry] = {}
    columns: dict[str, ColumnEntry] = {}

    @model_validator(mode="after")
    def _has_a_grid(self) -> Self:
        if (self.grid is None) == (self.from_source is None):
            raise ValueError(
                "Give either `from: Table 2`, to read it from the paper's `source`, or the table "
                "itself, indented, under `grid: |`."
            )
        if self.grid and (self.header_rows not in (None, 1) or self.label_columns == 0):
            raise ValueError("A typed grid has one header line, and a label on every row.")
        return self


class CellReference(Schema):
    """A table of the paper's source, or one of its cells."""

    table: Text
    row: Text | None = None
    column: Text | None = None

    @model_validator(mode="after")
    def _has_both_labels_or_none(self) -> Self:
        if bool(self.row) != bool(self.column):
            raise ValueError("Give both `row` and `column` for a cell, or neither for a table.")
        return self


class SentenceEntry(Schema):
    """What a paper file says about a sentence of the paper, or of a note on it."""

    doc: Text | None = None
    """The note. Omitted: the sentence is the paper's own."""
    quote: Text | None = None
    number: Text | None = None
    """As printed. Omitted: all that the sentence states."""
    about: CellReference | Literal["none"] | None = None
    credits: Texts = []
    """Factors that the sentence credits too, or `all`."""

    @field_validator("about", mode="plain")
    @classmethod
    def _none_or_a_place(cls, given: object) -> CellReference | Literal["none"]:
        # A union would report each mistake once for each of its members.
        if isinstance(given, dict):
            return CellReference.model_validate(given)
        if str(given).lower() != "none":
            raise ValueError("Give `none`, or a place such as {table: table-2}.")
        return "none"

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not (self.quote or (self.doc and self.number)):
            raise ValueError("Give `quote`, with some words of the sentence.")
        if not (self.about or self.credits):
            raise ValueError("Say what the sentence is `about`, or what it `credits`.")
        if self.doc and (self.about != "none" or self.credits):
            raise ValueError("For a note's sentence, only `about: none` can be given.")
        if self.credits and self.number:
            raise ValueError("`credits` is about a whole sentence. Remove `number`.")
        if isinstance(self.about, CellReference) and self.about.row and not self.number:
            raise ValueError("Say which `number` of the sentence is about this cell.")
        return self


class Paper(Schema):
    """A paper file."""

    format: Format = FORMAT
    id: Identifier
    title: Text | None = None
    first_author: Text | None = None
    authors: Texts = []
    """Given names first. As in BibTeX, a list that is cut short ends with `others`."""
    arxiv: Text | None = None
    arxiv_version: Version | None = None
    doi: Annotated[Text, AfterValidator(_bare_doi)] | None = None
    citekey: Text | None = None
    venue: Text | None = None
    published: Date | None = None
    version_date: Date | None = None
    latest_version: Version | None = None
    other_versions: list[OtherVersion] = []
    metadata_from: Annotated[Literal["arxiv", "document", "bibliography"], AnyCase] | None = None
    """Where `add` took the keys above from. Omitted: a person typed them."""
    record: Text | None = None
    source: Text | None = None
    second_hand: bool = False
    tables: list[Table] = []
    claims: list[Claim] = []
    sentences: list[SentenceEntry] = []

    @classmethod
    def expand_shorthand(cls, given: Any) -> Any:
        """Take the version out of an id pasted as `2010.04245v1`."""
        if isinstance(given, dict) and (found := ARXIV_ID.fullmatch(str(given.get("arxiv")))):
            return {"arxiv_version": found[2]} | given
        return given

    @field_validator("arxiv")
    @classmethod
    def _bare_arxiv_id(cls, typed: str) -> str:
        if not (found := ARXIV_ID.fullmatch(typed)):
            raise ValueError(f'"{typed}" is not an arXiv id such as 2010.04245.')
        return found[1]
