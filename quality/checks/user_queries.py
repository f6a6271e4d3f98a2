"""Runs a check that a user wrote in SQL, whose rows are findings unless they say that they hold."""

import re
import threading
from dataclasses import dataclass

import duckdb

from quality.causes import Cause
from quality.checks.base import Check, Flagged, Passed, Result, Skipped, Subject
from quality.errors import CheckError
from warehouse.reader import Reader, Row
from warehouse.schema import literal

MAX_SECONDS = 60
MAX_ROWS = 2_000_000
MAX_FINDINGS = 50_000

_SEVERITY = re.compile(r"^[ \t]*-- *severity *: *(.*\S)", re.MULTILINE | re.IGNORECASE)
_NEEDED = ("subject", "message")
_OPTIONAL = ("holds", "title", "repair", "document", "location", "evidence")

# Rows that share a subject and a document are one finding, since they would share a ticket.
_MERGED = """
    with given as (
        select {columns} from user_rows
    )
    select trim(subject) as subject, document,
        if(bool_or(not holds), false, if(count(holds) = count(*), true, null)) as holds,
        string_agg(distinct message, E'\\n' order by message) filter (not holds) as message,
        string_agg(distinct evidence, '|' order by evidence) filter (not holds) as evidence,
        min(title) filter (not holds) as title,
        min(repair) filter (not holds) as repair,
        min(location) filter (not holds) as location
    from given
    group by 1, 2
"""
_NO_ANSWER = Cause(
    "The query of one of your own checks gave null for `holds`.",
    "Make `holds` true or false in the check's file under checks/, or leave those rows out.",
)


@dataclass(frozen=True)
class UserQuery:
    """A file of a project's checks/ folder, with the severity that a comment in it gives."""

    name: str
    query: str
    severity: str

    @classmethod
    def parse(cls, name: str, query: str) -> "UserQuery":
        severities = ["warning", *_SEVERITY.findall(query)]
        return cls(name, query, severities[-1].lower())

    def as_check(self) -> Check:
        return Check(name=self.name, severity=self.severity, run=self.run)

    def run(self, reader: Reader) -> list[Result]:
        """Raises CheckError."""
        results = [_result(row) for row in _merged_rows(reader, self.query)]
        if not all(result.subject.id for result in results):
            raise CheckError("One of its rows has an empty `subject`.")
        if sum(isinstance(result, Flagged) for result in results) > MAX_FINDINGS:
            raise CheckError(f"It flags more than {MAX_FINDINGS:,} subjects. Narrow its query.")
        return results


def _merged_rows(reader: Reader, query: str) -> list[Row]:
    connection = reader.connection
    statements = connection.extract_statements(query)
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        raise CheckError("A check is exactly one query, which only reads.")
    timeout = threading.Timer(MAX_SECONDS, connection.interrupt)
    timeout.start()
    try:
        rows = connection.sql(f"from query({literal(query)}) limit {MAX_ROWS + 1}").to_arrow_table()
    except duckdb.InterruptException:
        raise CheckError(f"It ran for more than {MAX_SECONDS} seconds.") from None
    finally:
        timeout.cancel()

    names = {name.lower() for name in rows.column_names}
    if missing := [name for name in _NEEDED if name not in names]:
        raise CheckError(f"Its query needs a column named `{missing[0]}`.")
    if len(rows) > MAX_ROWS:
        raise CheckError(f"Its query gives more than {MAX_ROWS:,} rows.")
    columns = [
        f"{name if name in names else 'false' if name == 'holds' else 'null'}"
        f"::{'boolean' if name == 'holds' else 'varchar'} as {name}"
        for name in (*_NEEDED, *_OPTIONAL)
    ]
    connection.register("user_rows", rows)
    merged = reader.rows(_MERGED.format(columns=", ".join(columns)))
    connection.unregister("user_rows")
    return merged


def _result(row: Row) -> Result:
    subject = Subject(row["subject"], location=row["location"], document=row["document"])
    if row["holds"]:
        return Passed(subject)
    if row["holds"] is None:
        return Skipped(subject, _NO_ANSWER, blocked=True)
    message = _first_given(row["message"], row["title"], default="Its query gave no message.")
    return Flagged(
        subject,
        title=_first_given(row["title"], default=message.partition("\n")[0]),
        message=message,
        repair=row["repair"],
        evidence=_first_given(row["evidence"], default=message),
    )


def _first_given(*texts: str | None, default: str) -> str:
    """Unlike `or`, this keeps an empty text."""
    return next((text for text in texts if text is not None), default)
