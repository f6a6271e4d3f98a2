-- One row is a sentence that credits a change, with its first two cells. Where a person has typed a
-- claim that compares the same two systems, that is judged instead.
with cells as (
    select cell_id, paper_id, table_id, row_label, column_label, text, digits, second_hand
    from internal.cells
    where $1::varchar[] is null or list_contains($1, paper_id)
),

pairs as (
    select subject, method, treatment, baseline, claim_cells.rowid as position
    from internal.claim_cells
    join internal.claims using (subject)
    join cells as treatment on treatment.cell_id = treatment_cell
    join cells as baseline on baseline.cell_id = baseline_cell
),

typed as (
    select treatment.paper_id, treatment.table_id, unnest([false, true]) as turned,
        unnest([
            list_sort([treatment.row_label, baseline.row_label]),
            list_sort([treatment.column_label, baseline.column_label])
        ]) as systems
    from pairs
    where method = 'person'
),

quoted_files as (
    select subject, list(distinct papers.source_id order by papers.source_id) as rests_on
    from internal.claim_cells
    join (select cell_id, quoted_paper from internal.quoted_factors join internal.quotes using (cell_id))
        on cell_id in (treatment_cell, baseline_cell)
    join internal.papers on paper_id = quoted_paper
    where subject in (select subject from internal.note_claims)
    group by subject
),

extracted as (
    select credits.*, claims.paper_id, claims.location, claims.sentence, document, treatment,
        baseline, treatment.table_id, rests_on, claims.rowid as stored,
        coalesce(list_contains(answers, 'confounded_comparison'), false) as answered,
        count(*) over (partition by subject) as columns,
        list_sort(if(turned,
            [treatment.column_label, baseline.column_label],
            [treatment.row_label, baseline.row_label])) as systems
    from internal.credits
    join internal.claims using (subject)
    join pairs using (subject)
    left join internal.note_claims using (subject)
    left join quoted_files using (subject)
    qualify row_number() over (partition by subject order by position) = 1
)

from extracted
anti join typed using (paper_id, table_id, turned, systems)
order by paper_id, document nulls first, stored
