-- One row is a number that its metric's range applies to, or a number from prose.
select
    cell_id, paper_id, table_id, row_label, column_label, metric, text, digits, value, rounding_tolerance,
    location, second_hand, annotated, minimum, maximum, metric_origin,
    cells.source_id || '/' || coalesce(table_id, cell_id) as in_table,
    coalesce(coalesce(paper_id, document) || '/' || table_id || '/' || column_label, cell_id)
        as heading,
    table_id is null as from_prose,
    if(unit = '%' and maximum = 1, value / 100, value) as score,
    -- A gain, a size or a time, whatever metric its table has.
    metric_origin is not distinct from 'doubtful' or digits[1] = '+' or coalesce(
        if(maximum is null, unit = '%', power > 0 or unit <> '%'), false
    ) as not_a_score,
    not not_a_score and coalesce(score < minimum or score > maximum, false) as outside,
    not not_a_score and not outside and maximum is not distinct from 100 as on_scale,
    on_scale and value > 0 and value <= 1 and unit is null as fraction,
    on_scale and value > 1 as percentage
from internal.cells
left join internal.metrics using (metric)
where value is not null and not derived
    and (coalesce(minimum, maximum) is not null or from_prose)
