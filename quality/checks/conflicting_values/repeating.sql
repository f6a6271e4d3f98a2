-- One row is a table in which two rows, or two columns, have one name.
select distinct paper_id, table_id
from (
    select source_id, table_id
    from internal.table_lines
    group by source_id, table_id, axis, last_key
    having count(*) > 1
)
join internal.papers using (source_id)
semi join internal.cells using (paper_id, table_id)
order by all
