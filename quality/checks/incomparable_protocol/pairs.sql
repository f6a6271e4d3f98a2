-- One row is a treatment cell and its baseline cell in a claim, with how each was measured.
with cells as (
    select cell_id, table_id, row_label, location, second_hand, dataset, dataset_key, split,
        split_key, split_resolved, scoring, scoring_key, dataset_id, dataset_resolved,
        dataset_languages
    from internal.cells
)

select subject, claims.paper_id, claims.location, credit_keys, treatment, baseline,
    internal.same_dataset(treatment, baseline) as same_dataset
from internal.claim_cells
join internal.claims using (subject)
join cells as treatment on treatment.cell_id = treatment_cell
join cells as baseline on baseline.cell_id = baseline_cell
where subject in (from judged_claims)
