-- One row is a result in prose that is not supported.
select *, result = min(result) over (partition by source_id, sentence) as is_first,
    count(*) over (partition by source_id, sentence) = 1 as is_alone,
    regexp_extract_all(sentence, '\d*\.?\d+') as figures
from results
where table_id is null and result not in (from supported)
