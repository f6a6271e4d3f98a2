-- The cells of those tables, in the order printed.
select
    tables.table_key,
    cells.cell_id,
    cells.row_label,
    cells.column_label,
    cells.location,
    cells.text,
    cells.status,
    cells.value,
    cells.parts,
    cells.unit,
    cells.bold,
    cells.underline,
    cells.role,
    cells.better
from internal.cells
inner join tables using (source_id, table_id)
order by cells.source_id, cells.position
