"""Checks: one SQL file each, held to one suite of expectations.

A file starts with `-- severity:` and with `-- subjects:`, a query that has a row whenever the check
has something to look at. Then comes a query with one row for each thing looked at:

    subject, paper_id, location
    claim       the claim's subject if it is about one, whose tickets then go to the record
    holds       true, false for a finding, or null where it cannot tell
    obstacle    why it cannot tell
    blocked     whether the obstacle may hide a finding, in which case no ticket closes
    title, message
    evidence    the reported facts that it rests on; a dismissal holds until they change
"""

from quality.checks.runner import run_checks

__all__ = ["run_checks"]
