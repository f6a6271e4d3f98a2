-- One row is a table with a number that is about a power of ten from the rest of its row or column.
with numbers as (
    select paper_id, table_id, row_label, column_label, value, rounding_tolerance
    from internal.cells
    where paper_id is not null and table_id is not null and value > 0
),

lines as (
    select paper_id, table_id, min(value) as least, median(value) as middle, max(value) as most
    from numbers
    group by paper_id, table_id, grouping sets (row_label, column_label)
    -- A point that has slipped changes the number of decimals.
    having count(*) > 3 and min(rounding_tolerance) < max(rounding_tolerance)
)

select distinct paper_id, table_id
from lines
where middle <= 100 and (4 * least < middle or most > 4 * middle)
