"""What a paper file may say about a number, wherever the number stands."""

from typing import Annotated, Literal

from pydantic import Field

from tasks.project.validation import AnyCase, Factors, Schema, Text

Measure = Annotated[Literal["difference", "relative_percent"], AnyCase]


class Annotations(Schema):
    metric: Text | None = None
    dataset: Text | None = None
    split: Text | None = None
    scoring: Text | None = None
    factors: Factors = {}
    runs: int | None = Field(None, ge=1, le=1_000_000)
    uncertainty_kind: Annotated[Literal["sd", "se", "ci95", "range"], AnyCase] | None = None
    second_hand: bool | None = None


class Quotation(Schema):
    """Where a row's numbers come from."""

    paper: Text | None = None
    """Omitted: another table of the same paper."""
    table: Text
    row: Text
    column: Text | None = None
