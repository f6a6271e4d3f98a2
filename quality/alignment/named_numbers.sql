-- One row is a number of a paper's table, once under its row's name and once under its column's.
-- Two tables are worth comparing only if they share some of these.
with numbers as (
    select source_id, paper_id, table_id, row_label, row_label_key, column_label, column_label_key,
        unnest(coalesce(parts, [value])) as number
    from internal.cells
    where paper_id is not null and table_id is not null and status in ('number', 'multiple')
)

select distinct
    paper_id,
    numbers.table_id,
    -- Its first three digits, whatever its precision and scale.
    round(abs(number) / 10 ** floor(log10(abs(number)) - 2))::integer as digits,
    unnest([
        coalesce(in_row.last_key, row_label_key), coalesce(in_column.last_key, column_label_key)
    ]) as name
from numbers
left join (from internal.table_lines where axis = 'row') as in_row
    on in_row.source_id = numbers.source_id and in_row.table_id = numbers.table_id
        and in_row.label = row_label
left join (from internal.table_lines where axis = 'column') as in_column
    on in_column.source_id = numbers.source_id and in_column.table_id = numbers.table_id
        and in_column.label = column_label
where abs(number) between 1e-100 and 1e100
