-- One row is a factor that a quoted cell takes from its source row, in all of whose cells it holds.
with sources as (
    select quotes.cell_id, left_out, source.source_id, factors, factor_keys,
        count(*) over (partition by quotes.cell_id) as cells
    from internal.quoted_factors
    join internal.quotes using (cell_id)
    join internal.cells as source
        on (paper_id, table_id, row_label_key) = (quoted_paper, quoted_table, quoted_row_key)
    where not derived
),

levels as (
    select cell_id, left_out, source_id, cells,
        unnest(map_keys(factors)) as factor, unnest(map_values(factors)) as level,
        unnest(map_keys(factor_keys)) as factor_key, unnest(map_values(factor_keys)) as level_key
    from sources
)

select cell_id, source_id, factor, level, factor_key, level_key
from levels
where not list_contains(left_out, factor)
group by all
having count(*) = any_value(cells)
