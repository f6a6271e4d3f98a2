"""Inside a claim's scope, the same change goes the other way.

Two cells differ in the credited factors as the claim's arms do, and in nothing else. They reverse
the effect if they do so by more than their noise or, where they report none, by more than half of
the claimed effect.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from quality.causes import UNKNOWN_FACTORS, Cause
from quality.checks.base import (
    Check,
    Flagged,
    Idle,
    Passed,
    Result,
    Skipped,
    Subject,
    chained,
    registered,
)
from quality.checks.extracted_claims import judged_claims
from quality.checks.fragile_effect.claimed_effects import WRONG_SCOPE, ClaimedEffect, locate_effects
from quality.claims import ReportedClaim, load_claims
from quality.statistics.spreads import readings
from quality.wording import joined
from warehouse.reader import Reader, Row

_SPREADS = (
    "select distinct uncertainty_kind, runs from internal.cells where uncertainty is not null"
)
_CELLS = "from internal.cells where cell_id in (select unnest(?::varchar[]))"
_SPREAD_COLUMNS = pl.Schema({"uncertainty_kind": pl.String, "runs": pl.Int64, "widest": pl.Float64})
_POINT_COLUMNS = pl.Schema(
    {"subject": pl.String(), "metric": pl.String(), "sign": pl.Int64()}
    | dict.fromkeys(("dimensions", "point", "factors", "from_levels", "to_levels"), pl.List(str))
)
_NOTHING_TO_COMPARE = Cause(
    "No other table makes the same comparison as a claim, so it is not known whether the effect "
    "holds elsewhere.",
    "If another table does, give its rows the same `factors`. Otherwise add a paper that repeats "
    "the comparison.",
    priority="low",
)


class Reversal(NamedTuple):
    """Two cells that go against a claim. The greatest is the one to report."""

    beyond_noise: bool
    amount: float
    treatment_cell: str
    baseline_cell: str


def run(reader: Reader, papers: Sequence[str] | None = None) -> Iterator[Result]:
    with judged_claims(reader, papers):
        claims = load_claims(reader, "from judged_claims")
    effects, points = locate_effects(reader, claims.values())
    found = _search(reader, points) if points else {}
    places = [[it for it in found.get(e.claim.subject, ()) if _in_split(e, it)] for e in effects]
    worst = [worst_reversal(*each) for each in zip(effects, places, strict=True)]
    ids = [cell for it in worst if it for cell in (it.treatment_cell, it.baseline_cell)]
    cells = {cell["cell_id"]: cell for cell in reader.rows(_CELLS, ids)} if ids else {}
    for effect, its_places, reversal in zip(effects, places, worst, strict=True):
        if reversal:
            treatment, baseline = cells[reversal.treatment_cell], cells[reversal.baseline_cell]
            yield _finding(effect, treatment, baseline, reversal.beyond_noise)
        else:
            yield _not_reversed(effect, its_places)


def _search(reader: Reader, points: list[Row]) -> dict[str, list[Row]]:
    """By claim, a summary of the pairs of cells that make its change at each point of its scope."""
    spreads = [
        it | {"widest": readings(it["uncertainty_kind"], it["runs"])[1]}
        for it in reader.rows(_SPREADS)
    ]
    with registered(
        reader,
        scope_points=pl.DataFrame(points, _POINT_COLUMNS),
        spreads=pl.DataFrame(spreads, _SPREAD_COLUMNS),
    ):
        steps = ("questions", "results", "pairs", "places", "claim_places")
        return reader.grouped("subject", chained(__file__, *steps))


def _in_split(effect: ClaimedEffect, place: Row) -> bool:
    """No claim is about training data, and one with a scope keeps to its own split."""
    split = place["its_split"]
    if "split" in effect.claim.scope or (split is not None and split == effect.split_key):
        return True
    unscoped = effect.claim.typed_scope is None
    return split != "train" and (unscoped or None in (split, effect.split_key))


def worst_reversal(effect: ClaimedEffect, places: Sequence[Row]) -> Reversal | None:
    claim, reversals = effect.claim, []
    for place in places:
        scale = place["metric"], place["its_fractions"], place["its_unit"]
        if not claim.relative and scale == (claim.metric, effect.in_fractions, effect.unit):
            largest, claimed = place["largest"], effect.size
        else:
            largest, claimed = place["largest_share"], effect.share
        if place["beyond_noise"]:
            reversals.append(Reversal(True, **place["beyond_noise"]))
        elif largest and largest["amount"] > claimed / 2:
            reversals.append(Reversal(False, **largest))
    return max(reversals, default=None)


def _subject(claim: ReportedClaim) -> Subject:
    return Subject(claim.subject, claim.paper_id, claim.location, claim.subject)


def _not_reversed(effect: ClaimedEffect, places: Sequence[Row]) -> Result:
    subject = _subject(effect.claim)
    if cause := effect.skip_cause:
        return Skipped(subject, cause, effect.skip_reason, blocked=cause is WRONG_SCOPE)
    # The claim's own pair of cells is no test of it.
    own = effect.cells
    if any(it["compared"] > (it["first_cell"] in own) or len(own) > 2 for it in places):
        return Passed(subject)
    if not effect.claim.contrast():
        reason = "Its arms are not known to differ, all in one way, in a factor that it credits."
        return Skipped(subject, UNKNOWN_FACTORS, reason)
    reason = (
        "There is nothing to hold it against: no other cells in its scope make the same change "
        f"of {' and '.join(effect.claim.credits)} with all else held fixed."
    )
    return Skipped(subject, _NOTHING_TO_COMPARE, reason)


def _finding(effect: ClaimedEffect, treatment: Row, baseline: Row, beyond_noise: bool) -> Flagged:
    claim, table = effect.claim, joined("/", treatment["paper_id"], treatment["table_id"])
    held_fixed = [
        f"{factor}: {level}"
        for factor, level in treatment["factors"].items()
        if baseline["factors"].get(factor) == level
    ]
    along_row = treatment["row_label"] == baseline["row_label"]
    label = treatment["row_label" if along_row else "column_label"]
    dataset = treatment["dataset"] and f"on {treatment['dataset']}"
    place = joined(", ", table, dataset, f"with {', '.join(held_fixed)}" if held_fixed else None)
    scope = "has no `scope`, so it is taken to hold anywhere"
    if claim.typed_scope is not None:
        scope = f"has the scope {claim.typed_scope}"
    message = (
        f'The claim rests on "{claim.treatments[0]["row_label"]}" against '
        f'"{claim.baselines[0]["row_label"]}", for {effect.worded} ({effect.operands}), and '
        f"{scope}. In {place}, the same change goes the other way, by more than "
        f"{'its noise' if beyond_noise else 'half of the claimed effect'}: "
        f'"{treatment["row_label"]}" has {treatment["text"]} {treatment["metric"]} in '
        f'"{treatment["column_label"]}" ({treatment["location"]}), and "{baseline["row_label"]}" '
        f'has {baseline["text"]} in "{baseline["column_label"]}" ({baseline["location"]}).\n\n'
        "The two comparisons may differ in something that their paper files do not say, such as "
        "the metric. The claim may be meant more narrowly, or either may be chance."
    )
    if treatment["second_hand"] or baseline["second_hand"]:
        message += " Those figures are second-hand."
    where = dataset or f'in "{label}"'
    printed = (it["digits"] or it["status"] for it in (baseline, treatment))
    return Flagged(
        _subject(claim),
        title=f"The effect of {effect.worded} reverses in {table}, {where}",
        message=joined(" ", message, effect.skip_reason),
        repair=f"Say where the effect holds, and that it reverses in {table}.",
        evidence=joined("|", effect.evidence, *printed),
        cells=sorted({*effect.cells, treatment["cell_id"], baseline["cell_id"]}),
        rests_on=None if treatment["source_id"] == claim.source_id else [treatment["source_id"]],
        facts={"held_fixed": held_fixed},
    )


CHECK = Check(
    name="fragile_effect",
    idle=Idle(
        reason="No claim states a difference or a range. To have one checked, type it under "
        "`claims` in a paper file."
    ),
    run=run,
    reads_record=False,
    for_papers=run,
    unaided=True,
)
