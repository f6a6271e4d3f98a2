-- One row is a number in a table that may have a slipped decimal point.
select paper_id || '/' || table_id as table_key, paper_id, table_id, cell_id, row_label,
    column_label, caption, text, digits, value, rounding_tolerance, unit, power, role,
    location, second_hand, maximum, if(method = 'person', cells.metric, null) as typed_metric
from internal.cells
semi join slip_suspects using (paper_id, table_id)
left join internal.metrics on metrics.metric = coalesce(cells.metric, inferred_metric)
where value is not null
order by paper_id, position
