"""Assigns each flagged check result to the document or paper that has to be repaired.

A finding about a claim is a fact about its paper and never goes away. What can be repaired is the
record, so the finding is addressed to each document that states the claim: those that its
`stated_in` lists, or else those in which it was found.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping

from tasks.extract.notes.caveats import CHECKS
from tasks.tickets.documents import Record, find_line
from tasks.tickets.journal import Finding, Ticket
from tasks.tickets.visible_text import without_struck_out
from warehouse.reader import Reader, Row

_OWN_REPAIR = (
    "Compare the paper file with the paper, and correct it if it errs. If it is faithful, "
    "accept this ticket as a fact about the paper, or dismiss it with the reason."
)
_FOUND_IN_NOTES = """
    select *, subject in (select subject from internal.claims where method = 'person') as is_typed
    from internal.note_claims
    where subject in (select claim from internal.check_results where outcome = 'flagged')
    order by document, location
"""


def finding_key(check_name: str, subject: str, document: str | None) -> str:
    return ":".join(filter(None, (check_name, subject, document)))


def route_findings(reader: Reader, record: Record, ticketed: Mapping[str, Ticket]) -> list[Row]:
    """Rows for `internal.findings`. One that is `unsure` rests on a document that was skipped."""
    statements = reader.grouped("subject", "from internal.statements")
    found_in = reader.grouped("subject", _FOUND_IN_NOTES)
    findings = []
    for result in reader.rows("from internal.check_results where outcome = 'flagged' order by all"):
        result["evidence"] = hashlib.sha256(result["evidence"].encode()).hexdigest()[:16]
        result["facts"] = json.loads(result["facts"] or "null")
        result["quote"] = None
        if result["document"]:
            findings.append(_in_its_document(result, record))
            continue
        stated_in = _by_document(statements.get(result["claim"], []), result["check_name"], record)
        addressed = list(_in_documents(result, stated_in, record, ticketed))
        addressed += _where_found(result, found_in.get(result["claim"], []), record, ticketed)
        findings += addressed or [_for_the_paper(result, stated_in, record)]
    return findings


def is_acknowledged(reader: Reader, record: Record, finding: Finding) -> bool:
    """Whether the note of a finding that no check gives now has its caveat, or lost its quote."""
    name = record.current_id(finding.document or "")
    statements = reader.rows("from internal.statements where subject = ?", finding.subject)
    own = _by_document(statements, finding.check_name, record).get(name)
    query = "select answers from internal.note_claims where subject = ? and document = ?"
    if answers := reader.values(query, finding.subject, name):
        return all(finding.check_name in it for it in answers)
    if not (own and (files := record.files(name))):
        return False
    return all(it["caveated"] for it in _stated(files, own, finding.quote))


def _by_document(statements: list[Row], check_name: str, record: Record) -> dict[str, list[Row]]:
    """Each with the caveat that answers this check."""
    stated_in: dict[str, list[Row]] = {}
    for statement in statements:
        if statement["caveats"]:
            statement = statement | {"caveat": statement["caveats"].get(check_name)}
        stated_in.setdefault(record.current_id(statement["document"]), []).append(statement)
    return stated_in


def _in_its_document(result: Row, record: Record) -> Row:
    document = record.current_id(result["document"])
    subject = record.current_subject(result["subject"], result["document"])
    return result | {
        "finding_key": finding_key(result["check_name"], subject, document),
        "subject": subject,
        "document": document,
        "acknowledged": False,
        "unsure": record.is_unsure(document),
    }


def _in_documents(
    result: Row, stated_in: dict[str, list[Row]], record: Record, ticketed: Mapping[str, Ticket]
) -> Iterator[Row]:
    for name, statements in stated_in.items():
        key = finding_key(result["check_name"], result["subject"], name)
        files = record.files(name)
        stated = _stated(
            files, statements, ticketed[key].finding.quote if key in ticketed else None
        )
        # A missing quote was removed if it once had a ticket. Otherwise it was mistyped.
        if not (stated or (files and key in ticketed)):
            continue
        bare = next((each for each in stated if not each["caveated"]), None)
        shown = bare or next(iter(stated), {"location": files[0]["source_id"], "quote": None})
        yield result | {
            "finding_key": key,
            "document": name,
            "acknowledged": not bare,
            "location": shown["location"],
            "quote": shown["quote"],
            "repair": bare and _repair(name, bare, result),
            "unsure": record.is_unsure(name),
        }


def _where_found(
    result: Row, stated: list[Row], record: Record, ticketed: Mapping[str, Ticket]
) -> Iterator[Row]:
    """A finding on a typed claim moves to a note only if that surely repeats the fault."""
    check_name = result["check_name"]
    for name, it in {it["document"]: it for it in stated}.items():
        key = finding_key(check_name, result["subject"], name)
        answered = check_name in it["answers"] or _names_the_evidence(result, record.files(name))
        repeats = it["sure"] and check_name in CHECKS and not answered
        if not it["is_typed"] or repeats or key in ticketed:
            repair = f'{name} states "{it["quote"]}". {result["repair"] or "Correct that."}'
            yield result | {
                "finding_key": key,
                "document": name,
                "acknowledged": answered,
                "location": it["location"],
                "quote": it["quote"],
                "repair": None if answered else repair,
                "unsure": record.is_unsure(name),
            }


def _names_the_evidence(result: Row, files: list[Row]) -> bool:
    """As a note does that names the authors of a rerun."""
    names = (result["facts"] or {}).get("evidence_names", ())
    return any(find_line(without_struck_out(it["text"]), name) for it in files for name in names)


def _stated(files: list[Row], statements: list[Row], earlier_quote: str | None) -> list[Row]:
    stated = list(_occurrences(files, statements))
    if stated or not earlier_quote:
        return stated
    # Editing the paper file's `quote` does not repair the note, so try the earlier one.
    return list(_occurrences(files, [it | {"quote": earlier_quote} for it in statements]))


def _occurrences(files: list[Row], statements: list[Row]) -> Iterator[Row]:
    for file in files:
        for statement in statements:
            if line := find_line(file["text"], statement["quote"]):
                caveat = statement["caveat"]
                caveated = caveat and find_line(without_struck_out(file["text"]), caveat)
                yield statement | {"location": f"{file['source_id']}:{line}", "caveated": caveated}


def _repair(document: str, statement: Row, result: Row) -> str:
    states = f'{document} states "{statement["quote"]}". {result["repair"] or "Correct that."}'
    if statement["caveat"]:
        return f'{states} A caveat with the words "{statement["caveat"]}" resolves this too.'
    return (
        f"{states} A caveat resolves this too, once you give some of its words as `caveat` in the "
        f"claim's `stated_in`, at {result['location']}."
    )


def _for_the_paper(result: Row, stated_in: dict[str, list[Row]], record: Record) -> Row:
    repair = result["repair"] if result["repair"] and not result["claim"] else _OWN_REPAIR
    for name, statements in stated_in.items():
        if record.files(name):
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
