-- One row is a document's link to another, which may be missing. Of links in prose, only those of
-- documents that state something are needed.
with links as (
    select source_id, relation, position, trim(target, '[]') as target from internal.document_links
    union all
    select source_id, 'mentions', 0, unnest(links) from internal.document_roles
)

select links.source_id, relation, coalesce(names.document, target) as target
from links
left join internal.document_names as names on names.name = lower(target)
where relation <> 'mentions' or source_id in (select source_id from internal.field_statements)
order by source_id, relation, position
