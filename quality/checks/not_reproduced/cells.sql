-- One row is a cell that a study has measured, with its verdict and any paper that it quotes.
select
    cell_id, paper_id, table_id, row_label, column_label, metric, rounding_tolerance, second_hand,
    location, scale, released,
    coalesce(digits, text) as printed,
    {study_id: study_id, measured: measured, verdict: verdict, reason: reason} as reruns,
    nullif(quoted_paper, paper_id) as quoted_paper
from internal.cell_verdicts
join internal.judged_cells using (cell_id)
left join internal.quotes using (cell_id)
