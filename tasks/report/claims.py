"""Claims and their verdicts for display, with what each kind of claim reports put in words."""

from quality import wording
from tasks.report.queries import UNFINISHED_RUNS
from warehouse.reader import Reader, Row

_CLAIMS = f"""
    with shown as (
        select *, paper_id || '/' || claim_id as subject, row_number() over () as place
        from claim_verdicts where {{condition}}
    ),
    pairs as (
        select subject, count(distinct pair) as comparisons, count(*) as pairs,
            first(treatment.text order by pair, treatment.position) as treatment,
            first(baseline.text order by pair, treatment.position) as baseline,
            if(count(distinct treatment.split) = 1, min(treatment.split), null) as split,
            first(treatment_cell order by pair, treatment.position) as cell_id,
            min(least(treatment.rounding_tolerance, baseline.rounding_tolerance)) as rounding,
            bool_or(treatment.second_hand or baseline.second_hand) as second_hand
        from internal.claim_cells
        join internal.cells as treatment on treatment.cell_id = treatment_cell
        left join internal.cells as baseline on baseline.cell_id = baseline_cell
        where subject in (select subject from shown)
        group by subject
    ),
    trends as (
        select subject, bool_or(second_hand) as second_hand
        from internal.trend_cells join internal.cells using (cell_id)
        where subject in (select subject from shown)
        group by subject
    ),
    crashes as (
        select study_id, count(*) as crashed
        from internal.study_runs join ({UNFINISHED_RUNS}) using (run_id)
        where state = 'crashed' group by study_id
    )
    select shown.*, sentence, measure, stated, stated_low, stated_high, stated_within, holds_in,
        trend, comparisons, pairs.pairs, treatment, baseline, split, rounding,
        coalesce(pairs.second_hand or trends.second_hand, false) as second_hand,
        coalesce(crashed, 0) as crashed,
        case shown.study_id when cell.study_id then cell.measured
            when cell.released.study_id then cell.released.measured end as measured_value,
        if(shown.study_id = cell.study_id, cell.measured_sd, null) as measured_sd
    from shown
    join internal.claims using (subject)
    left join pairs using (subject)
    left join trends using (subject)
    left join crashes using (study_id)
    left join internal.cell_verdicts as cell using (cell_id)
    order by place
"""


def claim_rows(reader: Reader, condition: str = "true", *parameters: object) -> list[Row]:
    """The rows of `claim_verdicts` that meet the condition, with `reported` and `measured` text."""
    rows = reader.rows(_CLAIMS.format(condition=condition), *parameters)
    return [it | {"reported": _reported(it), "measured": _measured(it)} for it in rows]


def _reported(claim: Row) -> str:
    unit = "%" if claim["measure"] == "relative_percent" else ""
    match claim["kind"]:
        case "failure":
            return "fails"
        case "trend":
            return str(claim["trend"])
        case "value":
            return str(claim["treatment"])
        case "range" if claim["stated_low"]:
            return f"{claim['stated_low']}{unit} to {claim['stated_high']}{unit}"
        case "tally":
            within = claim["stated_within"]
            holds = f"within {within}{unit}" if within else "better"
            return (
                f"{holds} in {claim['holds_in'] or claim['comparisons']} of {claim['comparisons']}"
            )
    if claim["reported_effect"] is not None:
        return wording.show(claim["reported_effect"], sign=True, rounding=claim["rounding"])
    # Its cells have no difference, since one is a failure or they are in different units.
    if claim["pairs"] == 1 and claim["baseline"]:
        return f"{claim['baseline']} → {claim['treatment']}"
    return f"{claim['stated']}{unit}" if claim["stated"] else "–"


def _measured(claim: Row) -> str:
    if claim["kind"] == "value" and claim["measured_value"] is not None:
        return wording.with_spread(claim["measured_value"], claim["measured_sd"], claim["rounding"])
    if (effect := claim["measured_effect"]) is None:
        return "–"
    width = None if claim["ci_low"] is None else claim["ci_high"] - claim["ci_low"]
    shown = wording.show(effect, width, sign=True, rounding=claim["rounding"])
    return f"slope {shown}" if claim["kind"] == "trend" else shown
