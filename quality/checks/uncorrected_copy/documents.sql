-- One row is a current document. `papers` has the notes that it rests on, its main one first.
with names as materialized (from internal.document_names),

papers as (
    select links.source_id,
        list(
            coalesce(names.document, target)
            order by list_position(['paper', 'source'], relation), position
        ) as papers
    from internal.document_links as links
    left join names on names.name = lower(trim(target, '[]'))
    where relation in ('paper', 'source', 'introduced_by')
    group by links.source_id
)

select source_id, documents.document, role, first_author, coalesce(papers, []) as papers,
    coalesce(names, []) as names
from internal.documents
join internal.document_roles using (source_id)
left join papers using (source_id)
left join (select file as source_id, list(name) as names from names group by file) using (source_id)
where standing = 'current'
