-- One row is something that was checked, or that could not be.
with everything as (
    select check_name, subject, outcome, coalesce(title, message) as detail
    from internal.check_results
    union all
    select check_name, null, outcome, coalesce(error, detail)
    from internal.check_runs
    where outcome is not null
    union all
    select 'load', source_id, 'error', problem from internal.sources where state <> 'loaded'
    union all
    select topic, subject, 'not_checkable', detail from internal.notices
    union all
    select 'cells', concat_ws('/', coalesce(paper_id, document), table_id), 'not_checkable',
        'Cells with digits that are kept as text: ' || count(*) || '.'
    from internal.cells
    where status = 'text' and regexp_matches(text, '\d')
    group by paper_id, document, table_id
)

select
    check_name,  -- The check, or load, vocabulary, record or cells for trouble before any check.
    subject,  -- What was looked at. Null where the row is about a whole check.
    outcome,  -- passed, flagged, not_checkable, blocked (tickets stay as they are), idle (nothing to look at), off or error.
    detail  -- What was found, or why nothing could be.
from everything
order by check_name, subject
