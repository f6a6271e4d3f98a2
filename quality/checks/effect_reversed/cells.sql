-- One row is a cell of a reversed claim. In each comparison, the baseline's cells come first.
with arms as (
    select subject, pair, unnest([baseline_cell, treatment_cell]) as cell_id, unnest([0, 1]) as side
    from internal.claim_cells
    where subject in (select subject from internal.claim_verdicts where verdict = 'reversed')
)

select subject, cell_id, coalesce(digits, text) as printed, second_hand
from arms
join internal.cells using (cell_id)
order by pair, side, position
