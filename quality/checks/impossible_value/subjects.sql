-- One row is a cell or a table that this check must look at.
select cell_id
from internal.cells
left join internal.metrics using (metric)
where (value is not null and not derived and coalesce(minimum, maximum) is not null)
    or (annotated and table_id is null)
union all
select table_id from slip_suspects
