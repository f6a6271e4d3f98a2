-- One row is a claim that a paper file gives, or that was extracted from a paper's or a note's sentence.
with arms as (
    select
        subject,
        list(treatment.row_label order by pair, treatment.position) as treatments,
        list(baseline.row_label order by pair, treatment.position) as baselines,
        list(treatment_cell order by pair, treatment.position) as treatment_cells,
        list(baseline_cell order by pair, treatment.position)
            filter (baseline_cell is not null) as baseline_cells
    from internal.claim_cells
    join internal.cells as treatment on treatment.cell_id = treatment_cell
    left join internal.cells as baseline on baseline.cell_id = baseline_cell
    group by subject
),

restated as (
    select of_note.subject, min(of_paper.subject) as first_made_as
    from internal.claim_keys as of_note
    join internal.claim_keys as of_paper using (cells_key)
    where of_note.subject in (select subject from internal.note_claims)
        and of_paper.subject not in (select subject from internal.note_claims)
    group by of_note.subject
),

stated as (
    select subject, coalesce(names.document, statements.document) as document, quote,
        statements.rowid as position
    from internal.statements
    left join internal.document_names as names on name = lower(statements.document)
    union all
    select coalesce(first_made_as, subject), document, sentence, row_number() over (order by document)
    from internal.note_claims
    left join restated using (subject)
),

in_record as (
    select subject, arg_min(document, position) as document, arg_min(quote, position) as quote
    from stated
    group by subject
)

select
    paper_id,  -- The paper whose cells it is about.
    claim_id,  -- Its id. A study tests it as PAPER_ID/CLAIM_ID.
    kind,  -- difference, range, tally, failure, trend or value.
    document,  -- The first document of the record that states it. Null where none does.
    coalesce(sentence, quote) as sentence,  -- The paper's sentence, or else the note's. For a typed claim, its first `stated_in` quote.
    treatments[1] as treatment,  -- The row of its first treatment cell.
    baselines[1] as baseline,  -- The row of its first baseline cell. Null for a value.
    coalesce(stated, stated_low || ' to ' || stated_high) as stated,  -- The value, gain or range that it states. Null where it gives no number.
    claims.method,  -- person if it was typed, and rule if it was extracted.
    measure,  -- difference or relative_percent: what a stated gain is measured as.
    metric,  -- The metric of its cells.
    credits,  -- The factors to which it credits the result.
    treatment_cells,  -- The ids of all its treatment cells.
    baseline_cells,  -- The ids of all its baseline cells.
    location  -- The file and line of the sentence, or of the typed claim.
from internal.claims
left join arms using (subject)
left join in_record using (subject)
where subject not in (select subject from restated)
order by paper_id, claims.rowid
