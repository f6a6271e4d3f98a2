"""The schema of vocabulary.yaml."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, field_validator

from tasks.project.validation import FORMAT, AnyCase, Format, Schema, Text, Texts, as_list

Direction = Annotated[Literal["higher", "lower"], AnyCase]


class FactorEntry(Schema):
    """A factor's levels, each with the spellings that papers use for it."""

    levels: dict[str, Texts | None] = {}
    omitted: Text | None = None
    """The level of a system whose label does not name this technique."""


class MetricEntry(Schema):
    """Which way a metric is better, its possible values, and the smallest gap that matters."""

    direction: Direction | None = None
    range: tuple[float | None, float | None] = (None, None)
    margin: float | None = None
    spellings: Texts = []

    @field_validator("range")
    @classmethod
    def _ascending(cls, ends: tuple[float | None, ...]) -> tuple[float | None, ...]:
        if ends[0] is not None and ends[1] is not None and ends[0] >= ends[1]:
            raise ValueError("Give the lowest value first, as in [0, 100].")
        return ends

    @field_validator("margin")
    @classmethod
    def _positive(cls, margin: float) -> float:
        if margin <= 0:
            raise ValueError("A margin is the smallest gap that matters, so it must be above zero.")
        return margin


class DatasetEntry(Schema):
    """A dataset's other spellings, and how results on it are usually reported."""

    spellings: Texts = []
    metric: Text | None = None
    direction: Direction | None = None
    scale: float | None = Field(None, gt=0)
    """The top of the scale that its scores are usually printed on, such as 100."""
    ambiguous: bool = False
    """The name may mean any of several datasets, as ARC may mean ARC-Easy or ARC-Challenge."""
    case_sensitive: bool = False
    """The name is also an everyday word, as MATH is."""
    language_pairs: bool = False
    yearly: bool = False
    """It has an edition each year, as WMT has."""


class SystemEntry(Schema):
    """A model, or a family of models that differ in size and variant."""

    spellings: Texts = []
    sizes: Annotated[list[Annotated[Texts, Field(min_length=1)]], BeforeValidator(as_list)] = []
    """Each is a size, or a list of the spellings of one size."""
    variants: Texts = []
    ambiguous: bool = False
    """The name may mean any of several models, as ChatGPT may."""


class TermEntry(Schema):
    """A technique or a kind of content that a note may credit a paper with."""

    spellings: Texts = []
    signs: Texts = []
    """Words by which a paper may describe it without naming it, such as `clip gradient`."""
    content: bool = False
    """It is a part of a paper, such as a proof, and not a technique."""


class VocabularyFile(Schema):
    """What a project adds to the built-in vocabulary."""

    format: Format = FORMAT
    factors: dict[str, FactorEntry] = {}
    metrics: dict[str, MetricEntry] = {}
    datasets: dict[str, DatasetEntry] = {}
    systems: dict[str, SystemEntry] = {}
    terms: dict[str, TermEntry] = {}
