-- One row is a paper with a table that may hold numbers computed from others.
with captions as (
    select paper_id, table_id, any_value(caption) as caption
    from internal.cells
    where paper_id is not null and table_id is not null
    group by paper_id, table_id
),

-- One row is a row's or a column's cells under one heading, which add up to about 100.
wholes as (
    select paper_id, table_id
    from internal.cells
    where paper_id is not null and value between 0 and 100
    group by paper_id, table_id, grouping sets (
        (row_label, regexp_extract(column_label, '.* / ')),
        (column_label, regexp_extract(row_label, '.* / '))
    )
    having count(*) > 1 and abs(sum(value) - 100) <= sum(rounding_tolerance) + 1e-9
)

select paper_id from internal.summaries
union
select paper_id from internal.deltas
union
select paper_id
from captions
group by paper_id
having count(*) > 1 and bool_or(regexp_matches(caption, '(?i)\b(averag|avg\b|means?\b)'))
union
select paper_id from wholes group by paper_id, table_id having count(*) >= 3
