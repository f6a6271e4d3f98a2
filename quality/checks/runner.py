"""Runs each check's query, and stores what Great Expectations finds unexpected in it."""

import re
from pathlib import Path

import duckdb
import polars as pl

from quality.errors import ExpectationCrashed
from warehouse.writer import Writer

CHECKS = Path(__file__).parent

_HEADER = re.compile(r"^-- (severity|subjects): (.+)$", re.MULTILINE)
_FINDINGS = "findings"


def run_checks(writer: Writer, folder: Path = CHECKS) -> None:
    """A check that crashes keeps its earlier results, and is recorded with its error."""
    runs = []
    for path in sorted(folder.glob("*.sql")):
        try:
            with writer.transaction():
                _run(writer, path.stem, path.read_text(encoding="utf-8"))
        except (duckdb.Error, ExpectationCrashed) as error:
            runs.append({"check_name": path.stem, "error": str(error)})
        else:
            runs.append({"check_name": path.stem})
    writer.replace("check_runs", runs)


def _run(writer: Writer, name: str, sql: str) -> None:
    header = dict(_HEADER.findall(sql))
    writer.connection.execute(f"create or replace temporary table examined as\n{sql}")
    answers = writer.polars(
        "select rowid, holds, holds is not null or obstacle is not null as answered"
        " from examined order by rowid"
    )
    has_subjects = writer.values(f"select exists ({header['subjects']})")[0]
    flagged = _unexpected(answers) if has_subjects or len(answers) else []

    writer.connection.execute("delete from internal.check_results where check_name = ?", [name])
    writer.connection.execute(
        """
        insert into internal.check_results by name
        select $name as check_name, $severity as severity, subject, paper_id, claim, location,
            case
                when flagged.row is not null then 'flagged'
                when holds then 'passed'
                when blocked then 'blocked'
                else 'not_checkable'
            end as outcome,
            if(outcome = 'flagged', title, null) as title,
            if(outcome = 'flagged', evidence, null) as evidence,
            case outcome when 'flagged' then message when 'passed' then null else obstacle end
                as message
        from examined
        left join (select unnest($flagged::bigint[]) as row) as flagged on row = examined.rowid
        """,
        {"name": name, "severity": header["severity"], "flagged": flagged},
    )


def _unexpected(answers: pl.DataFrame) -> list[int]:
    from quality.expectations import expect, unexpected_rows

    # Empty and null frames meet most expectations, and would read as a clean bill.
    suite = [
        expect.ExpectTableRowCountToBeBetween(
            min_value=1, description="It looked at nothing, although there is something to check."
        ),
        expect.ExpectColumnValuesToBeInSet(
            column="answered", value_set=[True], description="It gave no answer and no reason."
        ),
        expect.ExpectColumnValuesToBeInSet(column="holds", value_set=[True], description=_FINDINGS),
    ]
    unmet = unexpected_rows(answers, suite)
    findings = unmet.pop(_FINDINGS, [])
    if unmet:
        raise ExpectationCrashed(" ".join(unmet))
    return answers["rowid"].gather(findings).to_list()
