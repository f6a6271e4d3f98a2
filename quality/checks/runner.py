"""Finds a project's checks, runs each, validates its results, and stores them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from importlib import import_module
from pathlib import Path

import duckdb
import polars as pl

from quality.checks.base import Check, Flagged, Passed, Result, Skipped
from quality.checks.extracted_claims import as_info_on_extracted_claims
from quality.checks.user_queries import UserQuery
from quality.errors import RULE_ERRORS, CheckError, ExpectationCrashed
from warehouse.reader import Reader
from warehouse.rows.verdicts import CheckResultRow, CheckRunRow
from warehouse.writer import Writer

_FINDINGS = "findings"
_CHECKED = "checked"
_CHECKED_CLAIMS = "checked claims"
# A paper's fingerprint covers remeasure's own rules, so an upgrade changes this too.
_ALL_BUT_THE_RECORD = """
    select md5(list([source_id, fingerprint, state] order by source_id)::varchar)
    from internal.sources where kind not in ('document', 'night')
"""
_RECORDS_CLAIMS = """
    select paper_id, md5(list(digest order by digest)::varchar) as digest
    from internal.note_claims group by paper_id
"""
_FLAGGED_BEFORE = """
    select subject from internal.check_results where check_name = ? and outcome = 'flagged'
"""


def run_checks(writer: Writer) -> None:
    """A check that crashes keeps its earlier results, and is recorded with its error."""
    (inputs,) = writer.values(_ALL_BUT_THE_RECORD)
    claims = {it["paper_id"]: it["digest"] for it in writer.rows(_RECORDS_CLAIMS)}
    checked = json.loads(writer.state(_CHECKED_CLAIMS) or "{}")
    changed = sorted(it for it in claims | checked if claims.get(it) != checked.get(it))
    reusable = {}
    if writer.state(_CHECKED) == inputs:
        earlier = writer.rows("from internal.check_runs where error is null")
        reusable = {row["check_name"]: CheckRunRow(**row) for row in earlier}
    if changed or not reusable:
        # If this audit is interrupted, the stored results are those of neither set of inputs.
        writer.set_state(_CHECKED, "begun")
    runs = []
    for check in load_checks(writer):
        before = reusable.get(check.name)
        if before and not check.reads_record and not (check.for_papers and changed):
            runs.append(before)
            continue
        try:
            with writer.transaction():
                if before and not before.outcome and _run_for_papers(writer, check, changed):
                    runs.append(before)
                else:
                    runs.append(_run(writer, check, validated_before=bool(before)))
        except (duckdb.Error, CheckError, ExpectationCrashed, *RULE_ERRORS) as error:
            runs.append(CheckRunRow(check_name=check.name, outcome="error", error=str(error)))
    with writer.transaction():
        writer.replace_rows(CheckRunRow, runs)
        writer.set_state(_CHECKED, inputs or "")
        writer.set_state(_CHECKED_CLAIMS, json.dumps(claims))
        writer.connection.execute(
            "delete from internal.check_results"
            " where check_name not in (select check_name from internal.check_runs)"
        )


def _run_for_papers(writer: Writer, check: Check, papers: Sequence[str]) -> bool:
    """Replaces the results of these papers. False if it must run in full, to say what it lacks."""
    if not check.for_papers:
        return False
    results = list(as_info_on_extracted_claims(writer, check.for_papers(writer, papers)))
    if not all(map(_is_complete, results)):
        return False
    writer.connection.execute(
        "delete from internal.check_results where check_name = ? and list_contains(?, paper_id)",
        [check.name, list(papers)],
    )
    writer.add_rows(CheckResultRow, [result_row(check, result) for result in results])
    query = "select 1 from internal.check_results where check_name = ? limit 1"
    return bool(writer.values(query, check.name))


def _run(writer: Writer, check: Check, validated_before: bool) -> CheckRunRow:
    """Replaces the check's stored results. If it has none, the row returned says why."""
    flagged_before = set(writer.values(_FLAGGED_BEFORE, check.name))
    writer.connection.execute(
        "delete from internal.check_results where check_name = ?", [check.name]
    )
    if check.severity == OFF:
        detail = "It is switched off in remeasure.toml."
        return CheckRunRow(check_name=check.name, outcome=OFF, detail=detail)
    if check.idle and not _has_subjects(writer, check):
        return CheckRunRow(check_name=check.name, outcome="idle", detail=check.idle.reason)

    results = list(_results(writer, check))
    if not results and not check.idle:
        detail = "Its query gave no rows."
        return CheckRunRow(check_name=check.name, outcome="passed", detail=detail)
    if not results and check.idle and not check.idle.unless:
        return CheckRunRow(check_name=check.name, outcome="idle", detail=check.idle.reason)
    # Great Expectations takes five seconds to import. An edit to the record alone does not wait
    # for it, nor does one that brings no new finding, unless the results are incomplete.
    flagged = {it.subject.id for it in results if isinstance(it, Flagged)}
    is_known = validated_before or flagged <= flagged_before
    if not (results and all(map(_is_complete, results)) and is_known):
        _validate(results)
    writer.add_rows(CheckResultRow, [result_row(check, result) for result in results])
    return CheckRunRow(check_name=check.name)


def run_unaided_checks(reader: Reader) -> tuple[list[CheckResultRow], list[str]]:
    """The results of the checks that need nothing typed, and a sentence for each that crashed."""
    rows, errors = [], []
    for check in load_checks(reader):
        try:
            if check.unaided and _has_subjects(reader, check):
                # One at a time, so that a crash keeps the results before it.
                for result in _results(reader, check):
                    rows.append(result_row(check, result))
        except (duckdb.Error, CheckError, *RULE_ERRORS) as error:
            errors.append(
                f"A fault in remeasure stopped the check {check.name} ({error!r}), so findings may "
                "be missing. Please report it."
            )
    return rows, errors


def _has_subjects(reader: Reader, check: Check) -> bool:
    query = check.idle and check.idle.unless
    return not query or bool(reader.values(f"select exists ({query})")[0])


def _results(reader: Reader, check: Check) -> Iterator[Result]:
    return as_info_on_extracted_claims(reader, check.run(reader))


def _is_complete(result: Result) -> bool:
    """Types cannot ensure this, since a null from a query can end up in any field."""
    texts: tuple[str, ...] = (result.subject.id,)
    if isinstance(result, Flagged):
        texts += (result.title, result.message, result.evidence)
    elif isinstance(result, Skipped):
        texts += (result.reason,)
    return None not in texts


def _validate(results: Sequence[Result]) -> None:
    """Raises ExpectationCrashed unless findings are the only thing unexpected in the results."""
    from quality.suites.expectations import expect, unexpected_rows

    frame = pl.DataFrame(
        {
            "answered": [_is_complete(it) for it in results],
            "holds": [
                None if isinstance(it, Skipped) else isinstance(it, Passed) for it in results
            ],
        },
        schema={"answered": pl.Boolean, "holds": pl.Boolean},
    )
    # An empty frame, or one of nulls, meets most expectations and would look as if all had passed.
    suite = [
        expect.ExpectTableRowCountToBeBetween(
            min_value=1, description="It looked at nothing, although there is something to check."
        ),
        expect.ExpectColumnValuesToBeInSet(
            column="answered", value_set=[True], description="It gave no answer and no reason."
        ),
        expect.ExpectColumnValuesToBeInSet(column="holds", value_set=[True], description=_FINDINGS),
    ]
    if unmet := [it for it in unexpected_rows(frame, suite) if it != _FINDINGS]:
        raise ExpectationCrashed(" ".join(unmet))


def result_row(check: Check, result: Result) -> CheckResultRow:
    subject = result.subject
    row = CheckResultRow(
        check_name=check.name,
        subject=subject.id,
        paper_id=subject.paper_id,
        claim=subject.claim,
        document=subject.document,
        location=subject.location,
        outcome="passed",
        severity=check.severity,
    )
    if isinstance(result, Skipped):
        row.outcome = "blocked" if result.blocked else "not_checkable"
        row.message = result.reason
    elif isinstance(result, Flagged):
        row.outcome = "flagged"
        row.severity = result.severity or check.severity
        row.title, row.message, row.repair = result.title, result.message, result.repair
        row.evidence, row.facts = result.evidence, result.facts
        row.cells = None if result.cells is None else list(result.cells)
        row.rests_on = None if result.rests_on is None else list(result.rests_on)
        if discrepancy := result.discrepancy:
            row.discrepancy = asdict(discrepancy)
            if discrepancy.ruled_out:
                row.message += f"\n\nRuled out: {'; '.join(discrepancy.ruled_out)}."
    return row


_FOLDER = Path(__file__).parent
SEVERITIES = ("info", "warning", "error")
OFF = "off"


def built_in_names() -> list[str]:
    folders = [path.parent.name for path in _FOLDER.glob("*/__init__.py")]
    return sorted(folders)


def load_checks(reader: Reader) -> list[Check]:
    """The built-in checks and then the project's own, with the severities that it chose."""
    checks: list[Check] = [import_module(f"quality.checks.{it}").CHECK for it in built_in_names()]
    checks += [
        UserQuery.parse(row["check_name"], row["query"]).as_check()
        for row in reader.rows("from internal.user_checks order by check_name")
    ]
    chosen = {
        it["check_name"]: it["severity"] for it in reader.rows("from internal.check_settings")
    }
    return [replace(check, severity=chosen.get(check.name, check.severity)) for check in checks]
