-- One row is a sentence that has most of a correction's words, in a file that is paired with it.
with candidates as materialized (
    select correction, words, sentences.*
    from pairs
    join internal.assertions as sentences using (source_id)
    where contains(key, words[1]) or contains(key, words[2])
)

select * exclude (words) from candidates
where len(list_filter(words, lambda word: contains(key, word))) >= len(words) * $1
order by source_id, line, key
