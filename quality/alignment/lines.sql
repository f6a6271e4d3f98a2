-- One row is a row or column of a wanted table.
select
    papers.paper_id,
    lines.* exclude (source_id),
    -- "w/o all" and "+ all" name an ablation.
    coalesce(not regexp_matches(summaries.words, '(?i)^(w/|with|[-+−])'), false) as is_summary
from internal.table_lines as lines
join internal.papers using (source_id)
semi join wanted on wanted.paper_id = papers.paper_id and wanted.table_id = lines.table_id
left join internal.summaries using (source_id, table_id, axis, label)
order by papers.paper_id, table_id
