-- One row is a doubtful result beside a cell of its paper, with what its sentence names of that
-- cell. `in_scope`: the sentence speaks only of what the cell's table has.
with named_cells as materialized (
    select cells.*, coalesce(techniques, []) as techniques,
        internal.phrase(row_label) as row_phrase, internal.phrase(column_label) as column_phrase,
        internal.phrase(metric) as metric_phrase,
        -- Prose says WMT'14 for wmt14-en-de, but TED is not enough for ted-gl-en.
        internal.phrase(regexp_replace(dataset, '^(\pL+\d+)-.*', '\1')) as dataset_phrase
    from cells
    left join (
        select cell_id, list(spelling) as techniques
        from (select cell_id, unnest(map_entries(factors), recursive := true) from cells) as its
        join internal.levels on factor = its.key and level = its.value
        group by cell_id
    ) using (cell_id)
    where paper_id in (select paper_id from doubtful) and table_id is not null
),

tables as (
    select paper_id, table_id, list_distinct(flatten(list(techniques))) as techniques,
        paper_id in (
            select paper_id from cells group by all having count(distinct coalesce(metric, '')) = 1
        ) as has_one_metric,
        list(figure) filter (slack > 0) as figures,
        list_distinct(flatten(list(distinct internal.words(concat_ws(
            ' ', caption, row_label, column_label, dataset, metric, split, scoring, factors
        ))))) as words
    from named_cells
    group by paper_id, table_id
),

-- Where a metric has one column in the whole paper file, naming the metric names the column.
only_columns as (
    select paper_id, metric
    from cells
    group by all
    having count(distinct (table_id, column_label)) = 1
)

select
    result,
    cell,
    only_columns.metric is not null as is_only_column,
    list_has_all(tables.words, qualifiers) and list_has_all(tables.techniques, given.techniques)
        as in_scope,
    -- A run of the table's numbers is a copy of it in prose, whichever rows it names.
    is_alone and len(list_intersect(given.figures, tables.figures)) >= 3 as in_run,
    internal.names(phrase, row_phrase) or list_has_any(given.techniques, cell.techniques)
        as names_row,
    list_contains(metrics, cell.metric) or internal.names(phrase, metric_phrase)
        or (has_one_metric and metrics = [] and regexp_matches(phrase, ' (points|scores) '))
        as names_metric,
    internal.names(phrase, column_phrase) or internal.names(phrase, dataset_phrase)
        or (names_metric and is_only_column) as names_column
from doubtful as given
join named_cells as cell using (paper_id)
join tables on (tables.paper_id, tables.table_id) = (cell.paper_id, cell.table_id)
left join only_columns
    on (only_columns.paper_id, only_columns.metric) = (cell.paper_id, cell.metric)
where cell.value is not null and (names_metric or metrics = [])
