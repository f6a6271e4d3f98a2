-- One row is a current document that is held to a paper, with that paper's file if it has one.
with about as (
    select source_id, source_id as paper_note, false as is_practice
    from internal.documents
    where coalesce(first_author, arxiv_id, doi, url, published::varchar) is not null
        and source_id not in (select source_id from internal.document_roles where role = 'practice')
    union
    select file, file, false from internal.paper_notes
    union
    select source_id, file, relation = 'source'
    from internal.document_links
    left join internal.document_names on name = lower(target)
    where position = 1 and (
        relation = 'paper'
        or (relation = 'source' and source_id in (select source_id from internal.note_results))
    )
)

select documents.source_id, documents.document, papers.paper_id, paper_notes.paper_file,
    -- A practice is written from its source's note.
    coalesce(documents.arxiv_version, if(is_practice, its_note.arxiv_version, null))
        as note_version,
    papers.arxiv_version as paper_version,
    coalesce(papers.arxiv, documents.arxiv_id, paper_version, note_version) is null
        or (note_version = paper_version) is true as same_version,
    coalesce(whole, false) as whole, coalesce(agreeing, 0) as agreeing
from about
join internal.documents using (source_id)
left join internal.documents as its_note on its_note.source_id = paper_note
left join internal.paper_notes on file = paper_note
left join internal.papers using (paper_id)
left join internal.source_texts on source_texts.source_id = paper_notes.paper_file
left join (
    select source_id, paper_file, count(*) as agreeing
    from internal.note_results
    where outcome = 'agrees'
    group by all
) as counts
    on counts.source_id = documents.source_id and counts.paper_file = paper_notes.paper_file
where documents.standing = 'current'
qualify row_number() over (
    partition by documents.document
    order by paper_notes.paper_file is null, is_practice, same_version desc, whole desc,
        paper_notes.paper_file, documents.source_id
) = 1
