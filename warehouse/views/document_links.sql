-- One row is a document's reference to another.
with renamed as (
    select former, min(document) as document
    from (select unnest(formerly) as former, document from internal.documents)
    where former not in (select document from internal.documents)
    group by former
)

select
    links.document,  -- The document that refers.
    relation,  -- The front matter's field, such as introduced_by, or mentions for prose.
    coalesce(renamed.document, links.target) as target,  -- The other document, by its id of today.
    position,  -- Its place in the field's list, from 1. The first source is the primary one.
    links.target as written_as,  -- The id as it is written.
    coalesce(renamed.document, links.target) in (select document from internal.documents)
        as held,  -- Whether the record has that document.
    source_id || ':' || line as location  -- The file and line.
from internal.document_links as links
left join renamed on renamed.former = links.target
