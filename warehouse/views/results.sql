-- One row is a score of a system on a dataset, whichever way its table is turned.
select
    cells.cell_id,  -- Its cell in `reported`.
    paper_id,  -- The paper or leaderboard that prints it.
    coalesce(cells.system, proposed.system) as system,  -- What was evaluated, by its name in the catalogue if it has one. Null if unknown.
    coalesce(dataset_name, inferred_dataset, proposed.dataset) as dataset,  -- Likewise. A part is `MMLU (STEM)`.
    coalesce(cells.metric, inferred_metric, proposed.metric) as metric,  -- What it measures, such as accuracy.
    coalesce(cells.shots, proposed.shots) as shots,  -- How many examples the prompt held.
    coalesce(cells.split, inferred_split, proposed.split) as split,  -- The part of the data, such as dev or test.
    value,  -- The number as printed, so 0.61 in one paper may be 61.0 in another.
    coalesce(origin, if(quoting.cell_id is null, null, 'quoted')) as origin,  -- own, quoted or rerun. Null where the paper does not say.
    if(proposed.cell_id is null, method, 'model') as method,  -- model if the second reader gave any of these meanings. Else person if a paper file gives any, and rule if all are inferred.
    better,  -- higher or lower. Null if unknown.
    uncertainty,  -- The number printed after ±.
    table_id,  -- Its id in the paper file, or else its name in the source. Null for prose.
    row_label,  -- The row's label; nested labels are joined by " / ".
    column_label,  -- The column's label.
    location,  -- The file of its row, with the line or the page.
    proposed.words as model_quote,  -- The paper's words from which the second reader took a meaning.
    text,  -- The cell as printed, with all of its digits.
    unit,  -- The printed unit, such as %.
    scoring,  -- How it was scored, such as tokenized.
    second_hand  -- Whether it was copied from somebody's notes and not read from the paper.
from internal.cells
left join internal.proposed_meanings as proposed using (cell_id)
left join (
    select distinct cell_id from internal.quotes where not starts_with(cell_id, quoted_paper || '/')
) as quoting using (cell_id)
where role = 'score' and value is not null and paper_id is not null
order by cells.rowid
