-- One row is a cell of a wanted table.
select
    source_id, paper_id, table_id, cell_id, location, position,
    row_label, row_label_key, column_label, column_label_key,
    text, status, digits, value, rounding_tolerance as tolerance, power, parts, unit, uncertainty,
    role, origin, method, derived, system, shots, scoring_key, runs, dataset_id,
    coalesce(dataset_name, inferred_dataset) as dataset, coalesce(metric, inferred_metric) as metric,
    coalesce(split_key, inferred_split) as split,
    cell_id in (select cell_id from internal.quotes) as is_typed_quote
from internal.cells
semi join wanted using (paper_id, table_id)
order by paper_id, table_id, position
