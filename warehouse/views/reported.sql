-- One row is a value printed in a source.
select
    cell_id,  -- The paper or the note's file, the table, row and column, joined by slashes.
    source_id,  -- The file that it was loaded from, relative to the project.
    paper_id,  -- The paper that prints it. Null for a table in the record.
    table_id,  -- Its id in the paper file, or else its name in the source. Null for prose.
    row_label,  -- The row's label; nested labels are joined by " / ".
    column_label,  -- The column's label.
    factors,  -- The system's known settings, as in factors['norm']. An absent factor is unknown.
    coalesce(metric, inferred_metric) as metric,  -- What it measures, such as accuracy.
    coalesce(dataset, inferred_dataset) as dataset,  -- The data that it was measured on.
    coalesce(split, inferred_split) as split,  -- The part of that data, such as dev or test.
    scoring,  -- How it was scored, such as tokenized.
    text,  -- The cell as printed.
    value,  -- The number, with k, M and B multiplied out. Null unless the status is number.
    unit,  -- The printed unit, such as %.
    uncertainty,  -- The number printed after ±.
    status,  -- number, range, multiple, tick, fail, missing, or text if it is none of these.
    location,  -- The file of its row, with the line or the page.
    caption,  -- Where the table stands in the paper, and what it shows.
    document,  -- The record's document that prints it. Null for a paper's own table.
    annotated,  -- Whether a paper file says what it means.
    parts,  -- The two ends of a range, or the numbers of a cell like 84.2/83.4.
    2 * rounding_tolerance as precision,  -- The size of the last printed digit: 0.01 for 28.20.
    uncertainty_kind,  -- What the uncertainty is: sd, se, ci95 or range.
    runs,  -- How many runs the paper averaged.
    derived,  -- Whether it is computed from other cells, like an average.
    second_hand,  -- Whether it was copied from somebody's notes and not read from the paper.
    system,  -- The model that it is a result of, by its name in the vocabulary if it has one.
    shots,  -- How many examples the prompt held.
    bold,  -- Whether it is printed in bold.
    underline,  -- Whether it is underlined.
    role  -- score, size, setting or difference, where that is known.
from internal.cells
