-- One row is a treatment cell and its baseline cell in a claimed difference or range.
with cells as (
    select cell_id, value, rounding_tolerance, text, unit, second_hand, uncertainty,
        uncertainty_tolerance, uncertainty_kind, runs
    from internal.cells
)

select subject, paper_id, location, kind, metric, stated, pair, treatment, baseline
from internal.claim_cells
join internal.claims using (subject)
join cells as treatment on treatment.cell_id = treatment_cell
join cells as baseline on baseline.cell_id = baseline_cell
where kind in ('difference', 'range') and subject in (from judged_claims)
order by pair, claim_cells.rowid
