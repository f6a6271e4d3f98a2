-- One row is a row that quotes another paper's. Its cells are matched with those of the source.
-- Those that have the very same number are only counted, and the others are listed in `pairs`.
with quoting as (
    select cells.*, quotes.* exclude (cell_id, source_id),
        concat_ws('/', paper_id, table_id, row_label) as subject
    from internal.quotes
    join internal.cells using (cell_id)
),

-- A lower rank is a surer match. Cells known to differ in data, split or metric have none.
candidates as (
    select
        quoting.subject,
        quoting.cell_id,
        source,
        source.column_label_key = quoting.column_label_key as same_label,
        -- Two names that may differ do not match, since a wrong match would accuse.
        source.dataset_id = quoting.dataset_id as same_dataset,
        source.metric = quoting.metric as same_metric,
        source.split_key = quoting.split_key as same_split,
        case
            when not (same_dataset and same_metric and same_split) then null
            when source.column_label_key <> quoted_column_key then null
            when (same_dataset and same_metric) or same_label or quoted_column is not null then [
                (same_dataset and same_metric) is not true,
                same_split is not true,
                (source.scoring_key = quoting.scoring_key) is not true,
                same_label is not true,
                source.column_label is distinct from coalesce(quoted_column, quoting.column_label)
            ]
        end as rank
    from quoting
    join internal.cells as source
        on source.paper_id = quoted_paper
        and source.table_id = quoted_table
        and source.row_label_key = quoted_row_key
    where source.cell_id <> quoting.cell_id and not source.derived
    -- "Base" and "Base†" have one key. If the table has the very label that is quoted, it is meant.
    qualify source.row_label = quoted_row
        or not bool_or(source.row_label = quoted_row) over (partition by quoting.subject)
),

-- Two cells match if each is the other's one best candidate.
best_matches as (
    select cell_id, source
    from candidates
    where rank is not null
    qualify count(*) over (partition by cell_id order by rank) = 1
        and count(*) over (partition by subject, source.cell_id order by rank) = 1
),

compared as (
    select
        quoting.*,
        source,
        cell_id in (select cell_id from candidates) as source_row_exists,
        coalesce(
            quoting.status = 'number' and source.status = 'number' and quoting.value = source.value
                and quoting.unit is not distinct from source.unit,
            false
        ) as identical
    from quoting
    left join best_matches using (cell_id)
),

by_row as (
    select
        subject,
        any_value(columns(['paper_id', 'table_id', 'row_label', 'location'])),
        any_value(columns(['quoted_paper', 'quoted_table', 'quoted_row'])),
        any_value(source.source_id) filter (source.source_id <> source_id) as source_file,
        bool_or(source_row_exists) as source_row_exists,
        count(*) filter (identical) as identical,
        list(
            {
                here: {
                    cell_id: cell_id, column_label: column_label, status: status, text: text,
                    digits: digits, value: value, rounding_tolerance: rounding_tolerance,
                    unit: unit, second_hand: second_hand
                },
                there: if(source.cell_id is null, null, {
                    cell_id: source.cell_id, location: source.location, status: source.status,
                    text: source.text, digits: source.digits, value: source.value,
                    rounding_tolerance: source.rounding_tolerance, unit: source.unit,
                    second_hand: source.second_hand
                })
            }
            order by position
        ) filter (not identical) as pairs
    from compared
    group by subject
)

select by_row.*, papers.paper_id is not null as source_loaded, arxiv_version as source_version
from by_row
left join internal.papers on papers.paper_id = quoted_paper
