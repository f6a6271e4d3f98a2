"""A claim's rerun in another paper falls outside what the claim states.

The finding is about the original claim, and lists all such reruns. `comparison` sets a rerun
beside its original, and `inferred` finds the reruns of a note's claim, which nobody has typed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from quality.causes import Cause
from quality.checks.base import Check, Discrepancy, Flagged, Idle, Passed, Result, Skipped, Subject
from quality.checks.rerun_disagrees.comparison import Rerun, compare_reruns
from quality.checks.rerun_disagrees.inferred import InferredRerun, infer_reruns
from quality.claims import ReportedClaim, load_claims
from warehouse.reader import Reader

_OF_PAPERS_WITH_RERUNS = """
    select subject from internal.claims
    where paper_id in (
        select unnest([paper_id, split_part(reruns, '/', 1)])
        from internal.claims where reruns <> ''
    )
"""
_RULED_OUT = (
    "the later paper makes another change, or has another baseline",
    "its metric cannot be put in terms of the claim's",
    "rounding, and the noise that it reports",
)
_NO_ORIGINAL = Cause(
    "A claim's `reruns` does not name a loaded claim about the same systems.",
    "Correct `reruns`, or add the paper that it names.",
)
_UNDECIDED = Cause(
    "Another paper's rerun of a claim was measured in another way, or is too close to call.",
    "If a `metric`, `dataset` or `split` is missing or wrong, correct it in the paper file.",
    priority="low",
)


def run(reader: Reader) -> Iterator[Result]:
    has_typed = reader.values("select 1 from internal.claims where reruns <> '' limit 1")
    claims = load_claims(reader, _OF_PAPERS_WITH_RERUNS) if has_typed else {}
    by_original: dict[str, list[Rerun]] = {}
    for rerun in sorted(compare_reruns(claims), key=lambda it: it.claim.subject):
        if rerun.original:
            by_original.setdefault(rerun.original, []).append(rerun)
        else:
            subject = Subject(rerun.claim.subject, rerun.claim.paper_id, rerun.claim.location)
            yield Skipped(subject, _NO_ORIGINAL, rerun.skip_reason, blocked=True)
    for original, reruns in by_original.items():
        yield judge(claims[original], reruns)
    for claim, inferred in infer_reruns(reader):
        if claim.subject not in by_original:
            yield _judge_inferred(claim, inferred)


def _judge_inferred(original: ReportedClaim, inferred: Sequence[InferredRerun]) -> Result:
    """Without a `discrepancy` of its own, the finding is only `info`."""
    result = judge(original, [it.rerun for it in inferred])
    if not isinstance(result, Flagged):
        return result
    outside = [it for it in inferred if it.rerun.agrees is False]
    names = sorted({name for it in outside for name in it.names})
    doubts = [it.doubt for it in outside]
    if any(it.rerun.agrees for it in inferred):
        doubts = ["the same paper has results that agree with it"]
    notes = " and ".join(sorted({it.note for it in outside}))
    message = f"{result.message}\n\nIt is taken for a rerun because the record compares the paper "
    message += f"with {notes}, which is later and measures the same technique."
    result = replace(result, facts={**(result.facts or {}), "evidence_names": names})
    if all(doubts):
        return replace(result, message=f"{message} This is only a hint: {doubts[0]}.")
    first = outside[0].rerun
    discrepancy = Discrepancy(printed=first.claimed, expected=first.converted, ruled_out=_RULED_OUT)
    return replace(result, message=message, discrepancy=discrepancy)


def judge(original: ReportedClaim, reruns: Sequence[Rerun]) -> Result:
    subject = Subject(original.subject, original.paper_id, original.location, original.subject)
    outside = [it for it in reruns if it.agrees is False]
    if not outside:
        reasons = [f"{it.claim.subject}: {it.skip_reason}" for it in reruns if it.skip_reason]
        return Skipped(subject, _UNDECIDED, " ".join(reasons)) if reasons else Passed(subject)

    claimed, agreeing = outside[0].claimed, sum(it.agrees is True for it in reruns)
    papers = " and ".join(sorted({it.claim.paper_id for it in outside}))
    lines = [
        f"- {it.claim.subject} ({it.claim.location}) has {it.found}, which comes to {it.converted}."
        for it in outside
    ]
    if agreeing:
        lines.append(f"Other reruns that agree with it: {agreeing}.")
    what = original.metric if original.kind == "value" else f"change in {original.metric}"
    return Flagged(
        subject,
        title=f"A rerun in {papers} falls outside the claimed {claimed}",
        message=f"Allowing for rounding, the claim of {claimed} puts "
        f"{'the ' * (original.kind != 'value')}{what} at {outside[0].claimed_change}. In those "
        f"terms, {'this rerun falls' if len(outside) == 1 else 'these reruns fall'} outside that "
        "by more than any reported noise:\n"
        + "\n".join(lines)
        + "\n\nA rerun may differ from the original in its model, code, data or hardware, and both "
        "results may be right where they were measured."
        + " Some of the figures are second-hand."
        * any(it.second_hand for it in outside),
        repair=f"Give what {papers} found beside the claimed figure.",
        evidence=f"{claimed}|{'; '.join(sorted(it.evidence for it in outside))}",
        cells=[cell for it in outside for cell in it.cells],
        rests_on=sorted({it.claim.source_id for it in outside}),
        facts={"what": what, "results": sorted({it.converted for it in outside})},
    )


CHECK = Check(
    name="rerun_disagrees",
    idle=Idle(
        reason="No paper retests another's claim. Where one does, give its claim `reruns: "
        "PAPER/CLAIM`."
    ),
    run=run,
)
