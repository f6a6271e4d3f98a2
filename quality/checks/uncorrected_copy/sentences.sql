-- One row is a sentence that matches the pattern $1. A statement about the record is left to the
-- checks that hold it against the record.
select sentences.*
from internal.assertions as sentences
anti join (
    select source_id, sentence from internal.absences
    union all
    select source_id, sentence from internal.field_statements
) using (source_id, sentence)
where regexp_matches(key, $1)
order by source_id, line, key
