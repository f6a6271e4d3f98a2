"""Turns the stored validation of a project's own suite into the results of a check.

The rows of one table, claim, study or note that break one expectation are one finding.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import polars as pl

from quality.causes import Cause
from quality.checks.base import Check, Flagged, Passed, Result, Skipped, Subject
from quality.errors import CheckError
from quality.suites.user_suites import UserSuite
from quality.wording import counted
from warehouse.reader import Reader, Row

MAX_TICKETS_PER_EXPECTATION = 25
_ROWS_LISTED = 20
_LONGEST_VALUE = 200

_SEVERITIES = {"info": "info", "warning": "warning", "critical": "error"}
_NOT_SHOWN = ("column", "column_A", "column_B", "column_list", "row_condition", "condition_parser")
_RESULTS = "from internal.expectation_results where suite = ? order by position"
_WAITS = Cause(
    "One of your suites reads the tickets, which were not loaded yet.",
    "Run `remeasure check` again.",
)
_EMPTY = Cause(
    "One of your suites has no expectations, so it checks nothing.",
    "Add expectations to its file under expectations/, or delete the file.",
)
_NO_VALUES = Cause(
    "An expectation of one of your suites found no value to look at.",
    "Check its column and its view in the suite's file under expectations/.",
)
_SHARED_TICKET = Cause(
    "So many rows fail one expectation that they share one ticket.",
    "Work on that ticket.",
)


def suite_check(suite: UserSuite, chosen_severity: str | None) -> Check:
    """`chosen_severity` is from remeasure.toml, and replaces `critical` and `warning`."""
    return Check(
        name=suite.name, prepare=suite.validate, run=partial(_results, suite, chosen_severity)
    )


def _results(suite: UserSuite, chosen_severity: str | None, reader: Reader) -> list[Result]:
    """Raises CheckError."""
    if suite.must_wait(reader):
        reason = f"The next check validates {suite.file}, once the tickets have been loaded."
        return [Skipped(Subject(suite.view), _WAITS, reason, blocked=True)]
    (error,) = reader.values("select error from internal.validations where suite = ?", suite.name)
    if error:
        raise CheckError(f"{suite.file}: {error}")

    by_subject: dict[str, list[Result]] = {}
    for stored in reader.rows(_RESULTS, suite.name):
        for result in _Expectation(suite, stored, chosen_severity).results(reader):
            by_subject.setdefault(result.subject.id, []).append(result)
    if not by_subject:
        return [Skipped(Subject(suite.view), _EMPTY, f"{suite.file} has no expectations.")]
    return [_merged(results) for results in by_subject.values()]


def _merged(results: list[Result]) -> Result:
    """Expectations that differ only in their bounds share a subject, and so a ticket."""
    findings = [it for it in results if isinstance(it, Flagged)]
    if not findings:
        return results[0]
    findings.sort(key=lambda it: -list(_SEVERITIES.values()).index(it.severity or "info"))
    return replace(
        findings[0],
        message="\n\n".join(dict.fromkeys(it.message for it in findings)),
        evidence="|".join(sorted({it.evidence for it in findings})),
    )


class _Expectation:
    """One expectation's stored result, and the words for it."""

    def __init__(self, suite: UserSuite, stored: Row, chosen_severity: str | None) -> None:
        self._suite, self._stored = suite, stored
        self._kwargs = kwargs = json.loads(stored["kwargs"])
        severity = _SEVERITIES[stored["severity"]]
        self._severity = severity if severity == "info" else chosen_severity or severity
        self._columns = [kwargs[it] for it in ("column", "column_A", "column_B") if it in kwargs]
        if not stored["expectation_type"].startswith("expect_table_"):
            self._columns += kwargs.get("column_list", ())

        # Bounds, descriptions and the order in the file are no part of this, so they can be edited.
        parts = [*self._columns, stored["expectation_type"].removeprefix("expect_")]
        if condition := kwargs.get("row_condition"):
            text = json.dumps(condition, sort_keys=True)
            parts.append(hashlib.sha256(text.encode()).hexdigest()[:6])
        self._id = ".".join(parts)
        self._whole_view = Subject(f"{suite.view}/{self._id}", location=suite.file)

    def results(self, reader: Reader) -> Iterator[Result]:
        stored = self._stored
        if stored["success"] and stored["element_count"] == (stored["missing_count"] or 0):
            yield Skipped(
                self._whole_view, _NO_VALUES, f"No row of {self._suite.view} has a value for it."
            )
        elif stored["success"]:
            yield Passed(self._whole_view)
        elif positions := json.loads(stored["unexpected_positions"] or "[]"):
            yield from self._of_rows(self._suite.rows_at(reader, positions, self._columns))
        else:
            observed = _observed(stored["observed_value"])
            found = f"Observed: {_shortened(observed)}"
            if stored["observed_value"] is None:
                found = "Nothing was observed: the column is missing, or no row has a value in it."
            yield self._finding(self._whole_view, f"the view {self._suite.view}", found, observed)

    def _of_rows(self, rows: pl.DataFrame) -> Iterator[Result]:
        counts = rows["_group"].value_counts().sort("_group").rows()
        if len(counts) <= MAX_TICKETS_PER_EXPECTATION:
            for (group,), part in rows.group_by("_group", maintain_order=True):
                first = part.row(0, named=True)
                subject = Subject(
                    f"{group}/{self._id}",
                    paper_id=first["_paper"],
                    location=first["_location"] or self._suite.file,
                    document=first["_document"],
                )
                cells = part["_cell"].drop_nulls().head(_ROWS_LISTED).to_list()
                where = f"{counted(len(part), 'row')} of {group}"
                yield self._finding(subject, where, _listed(part), _evidence(part), cells)
            return

        # What fails nearly everywhere has one cause, which is often the expectation itself.
        where = f"{counted(len(rows), 'row')} of {self._suite.view}, in {len(counts):,} places"
        first_rows = rows.unique("_group", keep="first", maintain_order=True)
        yield self._finding(
            self._whole_view, where, _listed(first_rows, len(rows)), _evidence(rows)
        )
        reason = (
            f"These fail an expectation of {self._suite.name}, and share one ticket because there "
            f"are more than {MAX_TICKETS_PER_EXPECTATION}."
        )
        # So that a ticket from when they were fewer is not taken to be repaired.
        for group, _ in counts:
            yield Skipped(Subject(f"{group}/{self._id}"), _SHARED_TICKET, reason, blocked=True)

    def _finding(
        self,
        subject: Subject,
        where: str,
        found: str,
        evidence: str,
        cells: list[str] | None = None,
    ) -> Flagged:
        stored, file = self._stored, self._suite.file
        description = " ".join((stored["description"] or "").split())
        rule = f"{file} expects {self._in_words()}"
        if "row_condition" in self._kwargs:
            rule += ", in the rows that meet its row condition"
        return Flagged(
            subject,
            title=f"{_shortened(description or f'Expected {self._in_words()}').rstrip('.')}: "
            f"not met by {where}",
            message=f"{rule}. That is not met by {where}.\n\n{found}",
            repair=f"Correct the file that these rows come from, or else "
            f"expectations[{stored['position']}] in {file}.",
            evidence=evidence,
            severity=self._severity,
            cells=cells or None,
            rests_on=[file],
        )

    def _in_words(self) -> str:
        """As in "`value` values to be between (max_value 100)"."""
        words = self._stored["expectation_type"].removeprefix("expect_").replace("_", " ")
        if self._columns:
            named = " and ".join(f"`{it}`" for it in self._columns)
            words = f"{named} {words.removeprefix('column ')}"
        arguments = [
            f"{name} {_shortened(json.dumps(_rounded(value), ensure_ascii=False))}"
            for name, value in self._kwargs.items()
            if name not in _NOT_SHOWN or (name == "column_list" and not self._columns)
        ]
        return f"{words} ({', '.join(arguments)})" if arguments else words


def _listed(rows: pl.DataFrame, total: int | None = None) -> str:
    lines = [
        f"- {it['_name']}: {_shortened(it['_values'])}"
        + (f" ({it['_location']})" if it["_location"] else "")
        for it in rows.head(_ROWS_LISTED).iter_rows(named=True)
    ]
    if more := (total or len(rows)) - len(lines):
        lines.append(f"- and {more:,} more")
    return "\n".join(lines)


def _evidence(rows: pl.DataFrame) -> str:
    """The rows' names and values. Their lines in a file are left out, since those move."""
    text = "\n".join(rows.select(pl.format("{}: {}", "_name", "_values")).to_series().sort())
    return hashlib.sha256(text.encode()).hexdigest()


def _observed(stored: str | None) -> str:
    return json.dumps(_rounded(json.loads(stored or "null")), ensure_ascii=False, sort_keys=True)


def _rounded(value: object) -> object:
    """The last digits of a mean differ between processors, which must not undo a dismissal."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else float(f"{value:.9g}")
    if isinstance(value, dict):
        return {key: _rounded(it) for key, it in value.items()}
    return list(map(_rounded, value)) if isinstance(value, list) else value


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
