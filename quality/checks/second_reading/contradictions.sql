-- One row is a proposed contradiction whose statement still stands in a note of that paper.
select proposed.* replace (names.document as document), file, lines[statement_key] as line
from internal.proposed_contradictions as proposed
join internal.document_names as names on name = lower(proposed.document)
join internal.note_statements on note_statements.source_id = file
where list_contains(paper_ids, paper_id) and map_contains(lines, statement_key)
qualify row_number() over (
    partition by names.document, statement_key order by paper_id, proposed.rowid
) = 1
order by file, statement_key
