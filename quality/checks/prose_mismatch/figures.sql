-- One row is a number in a sentence, with the cells that it is tied to.
with cells as (
    select cell_id, struct_pack(cell_id, table_id, row_label, column_label, text, better) as cell
    from internal.cells
    where cell_id in (
        select unnest([treatment_cell, baseline_cell]) from internal.stated_figure_cells
        union all
        select printed_in from internal.stated_figures
    )
),

tied as (
    select pairs.paper_id, pairs.figure,
        list(
            {
                treatment: treatments.cell, treatment_digits: pairs.treatment_digits,
                baseline: baselines.cell, baseline_digits: pairs.baseline_digits
            }
            order by pairs.position
        ) as pairs
    from internal.stated_figure_cells as pairs
    join cells as treatments on treatments.cell_id = pairs.treatment_cell
    left join cells as baselines on baselines.cell_id = pairs.baseline_cell
    group by all
)

select figures.* exclude (printed_in), tied.pairs, cells.cell as printed_in
from internal.stated_figures as figures
join tied using (paper_id, figure)
left join cells on cells.cell_id = figures.printed_in
order by figures.paper_id, figures.figure
