-- One row is a current note on a paper. It names an id or an author, or is one of the given
-- files, which have a paper.
select source_id, document, title, first_author, arxiv_id, documents.arxiv_version, published,
    "year", identities.doi, url, arxiv_is_well_formed, fields, lines
from internal.documents
join internal.note_identities as identities using (source_id)
where standing = 'current' and kind = 'note' and (
    coalesce(first_author, arxiv_id, identities.doi, citekey) is not null
    or source_id in (select unnest(?::varchar[]))
)
order by source_id
