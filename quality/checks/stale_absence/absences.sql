-- One row is a statement that the record lacks something. `linked` has the documents that its
-- author evidently knows of: those that its paragraph names and, unless the statement names its
-- paper outright, those that its document links to.
with absences as (
    select *, rowid as absence,
        kind in ('topic', 'note', 'origin') or (is_inferred and kind = 'author') as is_loose
    from internal.absences
),

named as (
    select absence, unnest(beside) as id from absences
    union all
    select absence, unnest(links)
    from absences join internal.document_roles using (source_id)
    where is_loose
    union all
    select absence, trim(target, '[]')
    from absences join internal.document_links using (source_id)
    where is_loose or relation = 'paper'
),

known as (
    select absence, list(distinct names.document) as linked
    from named join internal.document_names as names on names.name = lower(id)
    group by absence
)

select absences.* exclude (beside, absence, name_key), coalesce(linked, []) as linked,
    if(kind in ('id', 'link'), lower(name), name_key) as name_key
from absences left join known using (absence)
order by source_id, line, absence
