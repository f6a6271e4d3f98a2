-- One row is a note's claim of what one known technique gains, with a later paper that the record
-- compares its paper with.
with claimed as (
    select subject, claims.paper_id, credits[1] as factor, any_value(sure) as sure,
        any_value(claims.source_id) as claimed_in,
        any_value(treatment.factors[credits[1]]) as level,
        any_value(baseline.factors[credits[1]]) as baseline_level,
        if(count(*) = 1, any_value(coalesce(treatment.dataset_name, treatment.inferred_dataset)), null)
            as dataset
    from internal.claims
    join internal.note_claims using (subject, source_id)
    join internal.claim_cells using (subject, source_id)
    join internal.cells as treatment on treatment.cell_id = treatment_cell
    join internal.cells as baseline on baseline.cell_id = baseline_cell
    where len(credits) = 1 and coalesce(stated, stated_low) is not null
    group by subject, claims.paper_id, factor
),

papers as (
    select paper_id, file, documents.document,
        coalesce(papers.published, documents.published) as published,
        list_distinct([documents.first_author, papers.first_author]) as authors
    from internal.paper_notes
    join internal.papers using (paper_id)
    join internal.documents on documents.source_id = file
),

mentions as (
    select links.source_id, file, target
    from internal.document_links as links
    join internal.document_names on name = lower(target)
    where relation = 'mentions' and links.source_id in (select claimed_in from claimed)
),

compared as (
    select distinct unnest([links.source_id, file]) as one, unnest([file, links.source_id]) as other
    from internal.document_links as links
    join internal.document_names on name = lower(target)
    where relation = 'compared_against'
)

select claimed.* exclude (paper_id), later.paper_id, later.document as note,
    later.authors || array(
        select target from mentions where (source_id, file) = (claimed_in, later.file)
    ) as names
from claimed
semi join internal.levels using (factor, level)
join papers as own using (paper_id)
join compared on one = own.file
join papers as later on later.file = other
where later.published > own.published
order by subject, later.paper_id
