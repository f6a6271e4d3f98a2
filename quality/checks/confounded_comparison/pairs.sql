-- One row is a treatment cell and its baseline cell in a typed claim.
with cells as (
    select cell_id, row_label, factors, factor_keys, described, digits, second_hand, position
    from internal.cells
)

select subject, treatment, baseline
from internal.claim_cells
join cells as treatment on treatment.cell_id = treatment_cell
join cells as baseline on baseline.cell_id = baseline_cell
where subject in (select subject from internal.claims where method = 'person')
order by treatment.position, claim_cells.rowid
