"""Findings of severity `info`, which have a ticket only once a person confirms them."""

from collections.abc import Sequence

from tasks.project.problems import InputError
from tasks.tickets.lookup import find_ticket_id
from warehouse.reader import Reader, Row

UNCONFIRMED = """
    select confirm_as, finding_key, check_name, subject, document, method, title, message, repair,
        location
    from internal.findings where confirm_as is not null
    order by document is null, document, check_name, finding_key
"""
_MODEL_CLAIMS = "select subject, model, source_id from internal.proposed_claims"


def unconfirmed(reader: Reader) -> list[Row]:
    return reader.rows(UNCONFIRMED)


def mark_models_findings(reader: Reader, findings: list[Row]) -> None:
    """Whichever check found it, a finding on a model's claim is `info`, and says so."""
    claims = {it["subject"]: it for it in reader.rows(_MODEL_CLAIMS)}
    for finding in findings:
        claim = claims.get(finding["claim"] or finding["subject"])
        finding["method"] = (
            "model" if claim or finding["check_name"] == "second_reading" else "rule"
        )
        if claim:
            finding["severity"] = "info"
            finding["title"] = f"On a model's reading: {finding['title']}"
            finding["message"] += (
                f"\n\nA language model, {claim['model']}, tied the sentence to these cells. The "
                "arithmetic is remeasure's own, but the sentence may be about other cells."
            )
            finding["rests_on"] = [*(finding["rests_on"] or ()), claim["source_id"]]


def find_unconfirmed(reader: Reader, typed: Sequence[str]) -> list[Row]:
    """The findings that these ids, beginnings of ids or finding keys name. Raises InputError."""
    findings = {it["confirm_as"]: it for it in unconfirmed(reader)}
    tickets = reader.rows("select finding_key, ticket_id, status from internal.tickets")
    statuses = {it["ticket_id"]: it["status"] for it in tickets}
    by_key = {it["finding_key"]: it["ticket_id"] for it in tickets}
    by_key |= {it["finding_key"]: name for name, it in findings.items()}
    chosen = {}
    for each in typed:
        name = by_key.get(each) or find_ticket_id(each, findings.keys() | statuses.keys(), "--info")
        if name not in findings:
            raise InputError(f"{name} is a ticket already, and is {statuses[name]}.")
        chosen[name] = findings[name]
    return list(chosen.values())
