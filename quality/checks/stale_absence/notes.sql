-- One row is a note on a paper, or one with a plain name, with the ids, names and techniques by
-- which it can be looked up. The oldest paper comes first.
with names as materialized (from internal.document_names),

ids as (select file as source_id, list(name) as ids from names group by file),

techniques as (
    select source_id, list(name_key) as topics, list(name_key) filter (role = 'title') as origins
    from internal.techniques
    where role in ('title', 'keywords')
    group by source_id
)

select source_id, documents.document, title, title_keys, name_keys, keywords, surname_key, arxiv_id,
    coalesce(year(published), documents.year) as year, ids,
    coalesce(topics, []) as topics, coalesce(origins, []) as origins,
    coalesce(first_author, arxiv_id, doi, url, published::varchar) is not null as is_on_a_paper
from internal.documents
join internal.document_roles using (source_id)
join names on names.name = lower(documents.document) and names.file = source_id
join ids using (source_id)
left join techniques using (source_id)
where standing <> 'journal' and (is_on_a_paper or name_keys <> [])
order by published, not is_on_a_paper, source_id
