-- One row is two cells that a sentence's ranking compares.
select
    ranking_id,
    ranking_cells.table_id,
    part,
    sign,
    subject_is_better,
    ranking_cells.dataset,
    is_average,
    open_field,
    {
        'id': subject.cell_id, 'row': subject.row_label, 'column': subject.column_label,
        'digits': subject.digits, 'text': subject.text, 'value': subject.value,
        'tolerance': subject.rounding_tolerance, 'bold': subject.bold,
        'underline': subject.underline
    } as subject,
    {
        'id': rival.cell_id, 'row': rival.row_label, 'column': rival.column_label,
        'digits': rival.digits, 'text': rival.text, 'value': rival.value,
        'tolerance': rival.rounding_tolerance, 'bold': rival.bold,
        'underline': rival.underline
    } as rival
from internal.ranking_cells
join internal.cells as subject on subject.cell_id = subject_cell
join internal.cells as rival on rival.cell_id = rival_cell
order by ranking_id, ranking_cells.table_id, part, ranking_cells.position
