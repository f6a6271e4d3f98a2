-- One row is a difference that a table prints.
select paper_id || '/' || table_id as table_key,
    {cell_id: cell_id, layout: layout, text: text, digits: digits, unit: unit, score: score} as delta
from internal.deltas
order by paper_id, rowid
