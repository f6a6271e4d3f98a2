-- One row for each table of a paper that has a bold or underlined number.
with emphasized as (
    select source_id, paper_id, table_id, min(position) as position, arg_min(location, position) as location
    from internal.cells
    where paper_id is not null and table_id is not null
        and (bold or underline) and status in ('number', 'multiple')
    group by all
),

rules as (
    select source_id, table_id, list(rule order by style) as rules
    from internal.emphasis_rules as rule
    group by all
),

summaries as (
    select source_id, table_id, list(label) as summary_labels
    from internal.summaries
    where explicit or kind = 'overall'
    group by all
)

select
    emphasized.*,
    [source_id, table_id]::varchar as table_key,
    printed.name,
    printed.ruled_rows,
    printed.reference_labels,
    printed.greyed_cells,
    rules.rules,
    summaries.summary_labels
from emphasized
left join internal.emphasized_tables as printed using (source_id, table_id)
left join rules using (source_id, table_id)
left join summaries using (source_id, table_id)
order by paper_id, position
