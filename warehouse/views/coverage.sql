-- One row is something that was checked, or that could not be.
with claim_tables as (
    select subject, split_part(min(treatment_cell), '/', 2) as table_id
    from internal.claim_cells group by subject
),

skipped as (
    select check_name, subject, outcome, message as detail, cause, remedy,
        if(outcome = 'blocked', 'high', priority) as priority,
        coalesce(location, notes.file, papers.source_id) as location,
        if(document is null, paper_id, null) as paper_id,
        coalesce(claim_tables.table_id, split_part(subject, '/', 2)) as table_id
    from internal.check_results
    left join claim_tables using (subject)
    left join (select paper_id, source_id from internal.papers) as papers using (paper_id)
    left join (
        select document, min(source_id) as file from internal.documents group by document
    ) as notes using (document)
    where outcome not in ('passed', 'flagged')
    union all
    select topic, subject, 'not_checkable', detail, cause, remedy, priority, source_id,
        split_part(subject, '/', 1), split_part(subject, '/', 2)
    from internal.notices
    union all
    select 'cells', concat_ws('/', coalesce(paper_id, document), table_id), 'not_checkable',
        'Cells with digits that are kept as text: ' || count(*) || ', such as "'
            || left(arg_min(text, position), 60) || '".',
        'Some cells of a table have digits but were not read as numbers. Most are names or settings.',
        'If such a cell is a score, type its table as a `grid` in the paper file, or put the number alone in the note''s cell.',
        'low', arg_min(location, position), paper_id, table_id
    from internal.cells
    where status = 'text' and regexp_matches(text, '\d')
    group by paper_id, document, table_id
),

everything as (
    select skipped.* exclude (paper_id, table_id), entries.location as table_entry
    from skipped left join internal.table_entries as entries using (paper_id, table_id)
    union all by name
    select check_name, subject, outcome, coalesce(title, message) as detail, location
    from internal.check_results where outcome in ('passed', 'flagged')
    union all by name
    select check_name, outcome, detail from internal.check_runs where outcome <> 'error'
    union all by name
    select check_name, outcome, coalesce(error, detail) as detail,
        'A check stopped with an error, so its tickets stay as they were.' as cause,
        'If it is one of your own, correct its file under checks/ or expectations/. If it is built in, please report the error.' as remedy,
        'high' as priority
    from internal.check_runs where outcome = 'error'
    union all by name
    select 'load' as check_name, source_id as subject, 'error' as outcome, problem as detail,
        'A file could not be loaded, so its latest contents are not checked.' as cause,
        'Correct the fault that is named, and check again.' as remedy,
        'high' as priority, source_id as location
    from internal.sources where state <> 'loaded'
)

select
    check_name,  -- The check, or load, vocabulary, record or cells for trouble before any check.
    subject,  -- What was looked at. Null where the row is about a whole check.
    outcome,  -- passed, flagged, not_checkable, blocked (tickets stay as they are), idle (nothing to look at), off or error.
    detail,  -- What was found, or why nothing could be.
    cause,  -- Why it was not checked, in words that every row with this cause shares. Null unless the outcome is not_checkable, blocked or error.
    remedy,  -- What to do about the cause. Null if there is nothing to do.
    priority,  -- high if the cause may hide a finding, low if its remedy seldom applies or it has none, and else medium.
    location,  -- The subject's file, with its line or page where that is known.
    table_entry  -- For what was not checked, the line of the paper file that lists its table.
from everything
order by check_name, subject
