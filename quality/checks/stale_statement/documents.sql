-- One row is a document that is no journal entry, with every name that means it.
select source_id, documents.document, status, standing, consensus, tags, role, is_read,
    has_known_status, names
from internal.documents
join internal.document_roles using (source_id)
join (
    select file as source_id, list(name) as names from internal.document_names group by file
) using (source_id)
where standing <> 'journal'
order by source_id
