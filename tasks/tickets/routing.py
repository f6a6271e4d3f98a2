"""Decides whose problem each flagged result is.

A finding about a claim is a fact about its paper and never goes away. What can be repaired is the
record, so the finding is addressed to each document that states the claim.
"""

import hashlib
from collections.abc import Container, Iterator

from tasks.tickets.documents import Record, find_line
from warehouse.reader import Reader, Row


def finding_key(check_name: str, subject: str, document: str | None) -> str:
    return ":".join(filter(None, (check_name, subject, document)))


def route_findings(reader: Reader, record: Record, ticketed: Container[str]) -> list[Row]:
    """Rows for `internal.findings`. One that is `unsure` rests on a document that was skipped."""
    statements = reader.grouped("subject", "from internal.statements")
    findings = []
    for result in reader.rows("from internal.check_results where outcome = 'flagged' order by all"):
        result["evidence"] = hashlib.sha256(result["evidence"].encode()).hexdigest()[:16]
        stated_in: dict[str, list[Row]] = {}
        for statement in statements.get(result["claim"], ()):
            stated_in.setdefault(record.current_id(statement["document"]), []).append(statement)
        addressed = list(_in_documents(result, stated_in, record, ticketed))
        findings += addressed or [_of_its_own(result, stated_in, record)]
    return findings


def _in_documents(
    result: Row, stated_in: dict[str, list[Row]], record: Record, ticketed: Container[str]
) -> Iterator[Row]:
    for name, statements in stated_in.items():
        if not (document := record.get(name)):
            continue
        key = finding_key(result["check_name"], result["subject"], name)
        text = document["text"]
        lines = [find_line(text, statement["quote"]) for statement in statements]
        caveated = [bool(it["caveat"] and find_line(text, it["caveat"])) for it in statements]
        # A quote that is absent has been taken out if it once had a ticket; if not, it is a slip.
        if not (any(lines) or any(caveated) or key in ticketed):
            continue
        bare = [at for at, line in enumerate(lines) if line and not caveated[at]]
        line = lines[bare[0]] if bare else next(filter(None, lines), 1)
        yield result | {
            "finding_key": key,
            "document": name,
            "acknowledged": not bare,
            "location": f"{document['source_id']}:{line}",
            "repair": _repair(name, statements[bare[0]], result) if bare else None,
            "unsure": record.is_unsure(name),
        }


def _repair(document: str, statement: Row, result: Row) -> str:
    states = f'{document} states "{statement["quote"]}".'
    if statement["caveat"]:
        return f'{states} Correct that, or add a caveat with the words "{statement["caveat"]}".'
    return (
        f"{states} Correct that, or add a caveat and give some of its words as `caveat` in the "
        f"claim's `stated_in`, at {result['location']}."
    )


def _of_its_own(result: Row, stated_in: dict[str, list[Row]], record: Record) -> Row:
    repair = (
        "Compare the paper file with the paper, and correct it if it errs. If it is faithful, "
        "accept this ticket as a fact about the paper, or dismiss it with the reason."
    )
    for name, statements in stated_in.items():
        if record.get(name):
            repair += f' `stated_in` quotes "{statements[0]["quote"]}", which {name} does not hold.'
        else:
            repair += f" `stated_in` names {name}, which the record does not have."
    return result | {
        "finding_key": finding_key(result["check_name"], result["subject"], None),
        "document": None,
        "acknowledged": False,
        "repair": repair,
        "unsure": any(map(record.is_unsure, stated_in)),
    }
