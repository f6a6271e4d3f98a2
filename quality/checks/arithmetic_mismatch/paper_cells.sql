-- One row is a cell of a table of one of the given papers, in the order printed.
with footnotes as (
    select source_id, table_id, string_agg(text, ' ' order by position) as footnotes
    from internal.table_footnotes
    group by source_id, table_id
)

select paper_id, table_id, concat_ws(' ', caption, footnotes) as caption,
    cell_id, row_label, column_label, text, digits, value, rounding_tolerance, parts, unit, status,
    location, second_hand
from internal.cells
left join footnotes using (source_id, table_id)
where table_id is not null and paper_id in (select unnest(?::varchar[]))
order by paper_id, position
