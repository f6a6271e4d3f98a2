-- One row is a current note on a paper, or a practice, with the keys that a duplicate would share.
-- The one that was filed first comes first.
with linked as (
    select source_id, list(coalesce(names.document, target)) as links
    from internal.document_links as links
    left join internal.document_names as names on names.name = lower(target)
    group by source_id
),

titles as (from internal.titles where role = 'field')

select source_id, document, documents.title, kind, arxiv_id, identities.doi, citekey, url,
    surname_key, keys, stems, distinctive, advice_keys, lines, coalesce(links, []) as links,
    source_id in (select file from internal.paper_matches where is_another_paper) as has_wrong_id
from internal.documents
join internal.note_identities as identities using (source_id)
left join titles using (source_id)
left join linked using (source_id)
where standing = 'current' and (
    len(advice_keys) > 0
    or (kind = 'note' and coalesce(arxiv_id, identities.doi, citekey, url, surname_key) is not null)
)
order by filed nulls last, contains(document, 'tmp'), length(document), source_id
