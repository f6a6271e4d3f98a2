"""What a validation gives, and how it is stored in the warehouse."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from warehouse.reader import naive_utc
from warehouse.rows.validations import ExpectationResultRow, ValidationRow
from warehouse.writer import Writer

JsonObject = dict[str, Any]
RowNamer = Callable[[Sequence[int]], list[str]]
"""Gives the names of the rows at these positions of the validated frame."""

# As many as Great Expectations keeps in its own partial lists.
_ROWS_NAMED = 20
_COUNTS = ("element_count", "missing_count", "unexpected_count", "unexpected_percent")


@dataclass(frozen=True)
class Validation:
    """A suite and its result, both in Great Expectations' JSON and in the suite's order."""

    suite: JsonObject
    result: JsonObject
    unexpected_positions: list[list[int]]
    """For each expectation, where the rows that break it stand in the frame."""

    def crashes(self) -> dict[int, str]:
        """Why each expectation that could not be evaluated was not, by its position.

        The library reports a crash as a failure, which must not be taken for a fault in the data.
        """
        crashes = {}
        for position, each in enumerate(self.result["results"]):
            info = each["exception_info"] or {}
            # One exception, or one for each metric that failed.
            raised = [info] if "raised_exception" in info else list(info.values())
            if messages := [it["exception_message"] for it in raised if it["raised_exception"]]:
                crashes[position] = "; ".join(dict.fromkeys(map(str, messages)))
        return crashes


def store_validation(
    writer: Writer, validation: Validation, asset: str, names_of: RowNamer, digest: str | None
) -> None:
    """Replace the suite's stored results. Only a user's suite has a `digest`."""
    suite, crashes = validation.suite, validation.crashes()
    rows = _expectation_rows(suite, asset)
    results = []
    for row, each, positions in zip(
        rows, validation.result["results"], validation.unexpected_positions, strict=True
    ):
        found = each["result"]
        row.error = crashes.get(row.position)
        row.success = None if row.error else each["success"]
        if "element_count" not in found:
            row.observed_value = _observed_value(found)
        else:
            for name in _COUNTS:
                setattr(row, name, found.get(name))
            row.unexpected_rows = names_of(positions[:_ROWS_NAMED])
            row.unexpected_positions = positions if digest and not row.success else None
            found = found | {"partial_unexpected_index_list": row.unexpected_rows}
        results.append(each | {"result": found})
    error = "\n".join(
        f"expectations[{at}]: {rows[at].expectation_type} crashed: {why}"
        for at, why in crashes.items()
    )
    summary = _summary(suite["name"], asset, digest, validation.result["success"], error or None)
    summary.suite_json, summary.result_json = suite, validation.result | {"results": results}
    _replace(writer, summary, rows)


def _observed_value(found: JsonObject) -> object:
    """An expectation about a set gives what is unexpected or missing, and not the whole set."""
    differences = found.get("details", {}).get("mismatched") or {
        kind: sorted(values, key=str)
        for kind in ("unexpected", "missing")
        if (values := found.get(f"partial_{kind}_list"))
    }
    return differences or found.get("observed_value")


def store_error(writer: Writer, suite: JsonObject, asset: str, error: str, digest: str) -> None:
    """Record that a user's suite could not be run at all."""
    rows = _expectation_rows(suite, asset)
    for row in rows:
        row.error = error
    _replace(writer, _summary(suite["name"], asset, digest, False, error), rows)


def forget_validations(writer: Writer, condition: str, *parameters: object) -> None:
    """Delete the validations that meet a condition in SQL, with their results."""
    writer.connection.execute(f"delete from internal.validations where {condition}", parameters)
    writer.connection.execute(
        "delete from internal.expectation_results"
        " where (suite, asset) not in (select (suite, asset) from internal.validations)"
    )


def _summary(
    suite: str, asset: str, digest: str | None, success: bool, error: str | None
) -> ValidationRow:
    return ValidationRow(
        suite=suite,
        asset=asset,
        is_gate=digest is None,
        digest=digest,
        validated_at=naive_utc(datetime.now(UTC)),
        success=success,
        error=error,
    )


def _expectation_rows(suite: JsonObject, asset: str) -> list[ExpectationResultRow]:
    return [
        ExpectationResultRow(
            suite=suite["name"],
            asset=asset,
            position=position,
            expectation_type=it["type"],
            kwargs=dict(sorted(it["kwargs"].items())),
            description=it.get("description"),
            severity=it["severity"],
        )
        for position, it in enumerate(suite["expectations"])
    ]


def _replace(writer: Writer, summary: ValidationRow, rows: list[ExpectationResultRow]) -> None:
    with writer.transaction():
        # A user's suite has one asset, which is another once its `meta.view` is edited.
        forget_validations(
            writer, "suite = ? and (asset = ? or not is_gate)", summary.suite, summary.asset
        )
        writer.add_rows(ValidationRow, [summary])
        writer.add_rows(ExpectationResultRow, rows)
