"""Finds a project's checks, runs each, and stores its results."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from importlib import import_module
from pathlib import Path

import duckdb

from quality.checks.base import Check, Flagged, Result, Skipped
from quality.checks.extracted_claims import as_info_on_extracted_claims
from quality.checks.suite_findings import suite_check
from quality.checks.user_queries import UserQuery
from quality.errors import RULE_ERRORS, CheckError
from quality.suites.results import forget_validations
from quality.suites.user_suites import UserSuite, load_suites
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
        runs.append(_attempt(writer, check, before, changed))
    with writer.transaction():
        writer.replace_rows(CheckRunRow, runs)
        writer.set_state(_CHECKED, inputs or "")
        writer.set_state(_CHECKED_CLAIMS, json.dumps(claims))
        writer.connection.execute(
            "delete from internal.check_results"
            " where check_name not in (select check_name from internal.check_runs)"
        )
        suites = [it.name for it in _active_suites(writer)]
        forget_validations(writer, "not is_gate and not list_contains(?::varchar[], suite)", suites)


def outdated_suites(reader: Reader) -> list[str]:
    """The names of the suites whose views have changed since the audit, as `tickets` can."""
    suites = [it for it in _active_suites(reader) if it.view_rows.changes_between_audits]
    return [it.name for it in suites if it.is_outdated(reader)]


def rerun_checks(writer: Writer, names: Sequence[str]) -> None:
    for check in (it for it in load_checks(writer) if it.name in names):
        run = _attempt(writer, check)
        with writer.transaction():
            query = "delete from internal.check_runs where check_name = ?"
            writer.connection.execute(query, [check.name])
            writer.add_rows(CheckRunRow, [run])


def _active_suites(reader: Reader) -> list[UserSuite]:
    off = reader.values(f"select check_name from internal.check_settings where severity = '{OFF}'")
    return [it for it in load_suites(reader) if it.name not in off]


def _attempt(
    writer: Writer, check: Check, before: CheckRunRow | None = None, papers: Sequence[str] = ()
) -> CheckRunRow:
    """Runs the check, only for these papers if its run `before` holds for the others."""
    try:
        if check.prepare and check.severity != OFF:
            check.prepare(writer)
        with writer.transaction():
            if before and not before.outcome and _run_for_papers(writer, check, papers):
                return before
            return _run(writer, check)
    except (duckdb.Error, CheckError, *RULE_ERRORS) as error:
        return CheckRunRow(check_name=check.name, outcome="error", error=str(error))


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


def _run(writer: Writer, check: Check) -> CheckRunRow:
    """Replaces the check's stored results. If it has none, the row returned says why."""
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
    if not results:
        raise CheckError("It looked at nothing, although there is something to check.")
    if not all(map(_is_complete, results)):
        raise CheckError("It gave no answer and no reason.")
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
    return None not in texts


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
        row = replace(row, message=result.reason, **result.cause.columns())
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
        for row in reader.rows("from internal.user_checks where suite is null order by check_name")
    ]
    chosen = {
        it["check_name"]: it["severity"] for it in reader.rows("from internal.check_settings")
    }
    checks += [suite_check(it, chosen.get(it.name)) for it in load_suites(reader)]
    return [replace(check, severity=chosen.get(check.name, check.severity)) for check in checks]
