"""The latest validation of each Great Expectations suite."""

from datetime import datetime

from warehouse.rows.base import BigInt, Json, TableRow, table


@table("validations")
class ValidationRow(TableRow):
    """One suite's latest run on one asset."""

    suite: str
    asset: str
    """A user's suite reads a view, and a gate the new rows of one kind of file."""
    is_gate: bool
    digest: str | None
    """Of a user's suite and the rows that it read. It is not run again while this holds."""
    validated_at: datetime
    success: bool
    error: str | None = None
    """Why the suite, or one of its expectations, could not be evaluated."""
    suite_json: Json | None = None
    result_json: Json | None = None
    """With `suite_json`, what Data Docs are built from. Both are in the library's own format."""


@table("expectation_results")
class ExpectationResultRow(TableRow):
    """One expectation of a validation. The view `validation_results` explains the columns."""

    suite: str
    asset: str
    position: int
    expectation_type: str
    kwargs: Json
    description: str | None
    severity: str
    success: bool | None = None
    element_count: BigInt | None = None
    missing_count: BigInt | None = None
    unexpected_count: BigInt | None = None
    unexpected_percent: float | None = None
    observed_value: Json | None = None
    unexpected_rows: list[str] | None = None
    unexpected_positions: Json | None = None
    """For a user's suite, where every unexpected row stands among the rows that were read."""
    error: str | None = None
