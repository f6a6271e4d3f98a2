"""Reads a finding together with the numbers, cells and sentence that its check named."""

import json

from warehouse.reader import Reader, Row

_FINDING = """
    from internal.findings
    where confirm_as = $1
        or finding_key in (select finding_key from internal.tickets where ticket_id = $1)
"""
_RESULT = """
    select paper_id, discrepancy, rests_on, location as found_at
    from internal.check_results
    where outcome = 'flagged' and check_name = ? and subject = ?
"""
_NO_RESULT = dict.fromkeys(("paper_id", "discrepancy", "rests_on", "found_at"))


def read_finding(reader: Reader, key: str) -> Row | None:
    """`key` is a ticket's id, or the `confirm_as` of an `info` finding. None if it is gone.

    `found_at` is where the check found it. `location` may be in a note that repeats the claim.
    """
    if not (findings := reader.rows(_FINDING, key)):
        return None
    finding = findings[0]
    results = reader.rows(_RESULT, finding["check_name"], finding["subject"])
    finding |= results[0] if results else _NO_RESULT
    return finding | {"discrepancy": json.loads(finding["discrepancy"] or "null")}
