"""The verdict of a claim that no study tests. It needs no statistics, which are slow to import."""

from quality.claims import RESTATED, ReportedClaim, load_claims
from quality.verdicts import RULE_VERSION
from warehouse.rows.verdicts import ClaimVerdictRow
from warehouse.writer import Writer

WITH_VERDICTS = f"""
    select subject from internal.claims anti join ({RESTATED}) using (subject)
    union select subject from internal.study_claims
"""
"""A claim that a note only restates has a verdict of its own only if a study names it."""

_REASON = "No loaded study tests this claim."


def untested_row(claim: ReportedClaim) -> ClaimVerdictRow:
    effect = claim.effect()
    return ClaimVerdictRow(
        subject=claim.subject,
        reported_effect=None if effect is None else float(effect),
        seeds=0,
        failed_seeds=0,
        verdict="not_run",
        reason=_REASON,
        answer=_REASON,
        rule_version=RULE_VERSION,
    )


def update_untested(writer: Writer) -> None:
    """Follow the claims that the record has gained or lost, where no study tests any of them."""
    new = f"from ({WITH_VERDICTS}) anti join internal.claim_verdicts using (subject)"
    with writer.transaction():
        writer.connection.execute(
            f"delete from internal.claim_verdicts where subject not in ({WITH_VERDICTS})"
        )
        if writer.values(f"{new} limit 1"):
            claims = load_claims(writer, new).values()
            writer.add_rows(ClaimVerdictRow, list(map(untested_row, claims)))
