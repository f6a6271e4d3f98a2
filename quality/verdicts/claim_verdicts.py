"""A verdict for each claim, in each study that tests it."""

from collections.abc import Iterator, Mapping

from quality import wording
from quality.claims import ReportedClaim
from quality.statistics.effects import Estimate, holm
from quality.verdicts import RULE_VERSION
from quality.verdicts.bootstraps import judge_released
from quality.verdicts.comparisons import ArmComparison
from quality.verdicts.measured_studies import MeasuredStudy
from quality.verdicts.numbers import Verdict
from quality.verdicts.secondary import secondary_results
from quality.verdicts.trends import Trend
from warehouse.reader import Reader, Row

_LINKS = """
    select links.*, claims.trend, claims.metric
    from internal.study_claims as links join internal.claims using (subject)
    order by links.rowid
"""


def judge_claims(
    reader: Reader,
    claims: Mapping[str, ReportedClaim],
    studies: Mapping[str, MeasuredStudy],
    cell_verdicts: list[Row],
) -> list[Row]:
    by_cell = {(row["study_id"], row["cell_id"]): row for row in cell_verdicts}
    rows = []
    for study_id, links in reader.grouped("study_id", _LINKS).items():
        study = studies[study_id]
        by_claim: dict[str, list[Row]] = {}
        for link, row in zip(links, _judge(reader, links, claims, study, by_cell), strict=True):
            by_claim.setdefault(link["subject"], []).append(row)
        for subject, parts in by_claim.items():
            claim = claims[subject]
            row = _range_row(parts, claim) if claim.kind == "range" else parts[0]
            rows.append(_row(claim, _with_study(row, study)))
    return rows


def _row(claim: ReportedClaim, judged: Row) -> Row:
    return {
        "subject": claim.subject,
        "reported_effect": _reported_effect(claim),
        "seeds": 0,
        "failed_seeds": 0,
        "rule_version": RULE_VERSION,
        "answer": judged["reason"],
        **judged,
    }


def _reported_effect(claim: ReportedClaim) -> float | None:
    effect = claim.effect()
    return None if effect is None else float(effect)


def _judge(
    reader: Reader,
    links: list[Row],
    claims: Mapping[str, ReportedClaim],
    study: MeasuredStudy,
    by_cell: Mapping[tuple[str, str], Row],
) -> Iterator[Row]:
    """A row for each link. They are judged together, since Holm's adjustment spans the study."""
    tests = [
        Trend.of(claims[link["subject"]], study, link, reader)
        if link["trend"]
        else ArmComparison.of(claims[link["subject"]], study, link)
        for link in links
    ]
    contrasts = {at: each for at, test in enumerate(tests) if (each := test.contrast())}
    estimates = dict(zip(contrasts, holm(list(contrasts.values())), strict=True))
    comparisons = {at: test for at, test in enumerate(tests) if isinstance(test, ArmComparison)}
    released = (
        judge_released(reader, study.study_id, comparisons) if study.scale == "rescored" else {}
    )

    secondary = secondary_results(comparisons, list(contrasts.values()))

    for at, test in enumerate(tests):
        estimate = estimates.get(at)
        if isinstance(test, Trend):
            yield _explained(_trend_row(test, estimate), test, estimate)
        elif not test.arms:
            yield _not_run(test)
        elif test.claim.kind == "value" and (
            cell := by_cell.get((study.study_id, test.claim.treatments[0]["cell_id"]))
        ):
            yield _comparison_row(test, None, Verdict(cell["verdict"], cell["reason"])) | {
                "from_cell": True
            }
        else:
            row = _comparison_row(test, estimate, released.get(at) or test.verdict(estimate))
            yield _explained(row | secondary.get(at, {}), test, estimate)


def _explained(row: Row, test: ArmComparison | Trend, estimate: Estimate | None) -> Row:
    """After the answer come what would settle it and the secondary metric. Details stand apart."""
    if not estimate:
        return row
    details, outlook = test.details(estimate), None
    if row["verdict"] == "inconclusive":
        outlook = test.outlook(estimate)
        # Beside a pooled interval, the cautious test's figure would seem to contradict it.
        if not estimate.cautious:
            details += f" {wording.conclusion('inconclusive', estimate.detectable)}"
    return row | {
        "reason": wording.joined(" ", row["reason"], outlook, row.get("secondary")),
        "outlook": outlook,
        "details": wording.joined(" ", details, row.get("secondary_details")),
    }


def _interval(estimate: Estimate | None) -> Row:
    if not estimate:
        return {}
    return {
        "ci_low": estimate.low,
        "ci_high": estimate.high,
        "detectable_effect": estimate.detectable,
    }


def _trend_row(trend: Trend, estimate: Estimate | None) -> Row:
    row = trend.verdict(estimate)._asdict() | _interval(estimate)
    row["protocol_differences"] = trend.protocol_differences
    if slopes := trend.slopes:
        row |= {"seeds": slopes.seeds, "failed_seeds": len(slopes.failures)}
        row["measured_effect"] = None if slopes.fails else slopes.mean
    return row


def _not_run(comparison: ArmComparison) -> Row:
    reason = f"The study has not yet measured {comparison.claim.metric} for every arm."
    if (measured := comparison.study.metrics()) and comparison.claim.metric not in measured:
        reason = (
            f"No run gives the claim's {comparison.claim.metric}. They give {', '.join(measured)}."
        )
    return {"verdict": "not_run", "reason": reason, "seeds_needed": comparison.seeds_needed()}


def _comparison_row(comparison: ArmComparison, estimate: Estimate | None, verdict: Verdict) -> Row:
    samples = list(comparison.arms.values())
    return {
        **verdict._asdict(),
        **_interval(estimate),
        "reported_effect": _reported_effect(comparison.claim),
        "measured_effect": comparison.effect,
        "seeds": samples[0].seeds,
        "failed_seeds": sum(len(each.failures) for each in samples),
        "seeds_needed": comparison.seeds_needed(estimate),
        "arms": " against ".join(comparison.arms),
        "protocol_differences": comparison.protocol_differences,
        "partial": comparison.partial,
    }


def _range_row(parts: list[Row], claim: ReportedClaim) -> Row:
    """Combine the rows of a range's pairs. One reversed pair reverses the range."""
    judged = [part for part in parts if part["verdict"] != "not_run"]
    if not judged:
        return parts[0]
    verdicts = {part["verdict"] for part in parts}
    shared = verdicts.pop() if len(verdicts) == 1 else "inconclusive"
    reasons = [f"{part['arms']}: {part['reason']}" for part in judged]
    reasons.append(f"That is {len(judged)} of the range's {len(claim.comparisons)} pairs.")
    details = [f"{part['arms']}: {part['details']}" for part in judged if "details" in part]
    # The row can show an effect and an interval only if there is a single pair.
    return (judged[0] if len(parts) == 1 else {}) | {
        "verdict": "reversed" if any(it["verdict"] == "reversed" for it in parts) else shared,
        "reason": " ".join(dict.fromkeys(reasons)),
        "details": " ".join(dict.fromkeys(details)) or None,
        "seeds": min(part["seeds"] for part in judged),
        "failed_seeds": sum(part["failed_seeds"] for part in judged),
        "seeds_needed": max(filter(None, (part["seeds_needed"] for part in judged)), default=None),
        "protocol_differences": [it for part in judged for it in part["protocol_differences"]],
    }


def _with_study(row: Row, study: MeasuredStudy) -> Row:
    """Add the study's id and scale, and say what limits the verdict."""
    differences, remarks = row.get("protocol_differences"), []
    if row["verdict"] == "not_run" and study.outdated:
        row["reason"] = "The study no longer loads, and the paper has changed since it did."
    elif row["verdict"] != "not_run" and not row.get("from_cell"):
        if row.get("partial"):
            remarks.append(f"Of the claim's datasets, this is judged on {study.dataset} alone.")
        if study.scale == "reduced":
            remarks.append(wording.REDUCED)
        elif differences:
            remarks.append(f"Here {differences[0]}, so this speaks only to the effect's direction.")
    answer = " ".join([row["reason"], *remarks])
    return row | {
        "study_id": study.study_id,
        "scale": study.scale,
        "comparable": study.scale != "reduced" and not differences,
        "answer": answer,
        "reason": wording.joined(" ", answer, row.get("details")),
    }
