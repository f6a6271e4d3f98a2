-- One row is a model's claim that states a figure, with the cells that the model tied it to.
with cells as (
    select cell_id, table_id, row_label, column_label, text, digits, value, power, unit, second_hand
    from internal.cells
    where cell_id in (
        select unnest([treatment_cell, baseline_cell])
        from internal.claim_cells semi join internal.proposed_claims using (subject)
    )
)

select subject, paper_id, location, sentence, stated, in_percent, treatment,
    if(baseline_cell is null, null, baseline) as baseline
from internal.proposed_claims
join internal.claims using (subject)
join internal.claim_cells using (subject)
join cells as treatment on treatment.cell_id = treatment_cell
left join cells as baseline on baseline.cell_id = baseline_cell
where stated is not null
order by subject
