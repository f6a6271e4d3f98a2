-- One row is a number at fault in a note, with those of the paper that it may have meant.
-- It may have meant none, if the paper's whole text was read and has the sentence's names.
with nowhere as (
    select result
    from doubtful
    join notes using (source_id)
    join internal.source_texts on source_texts.source_id = paper_file
    -- A practice draws on more than its source.
    where notes.whole and not is_practice and is_outcome
        and list_has_all(source_texts.words, qualifiers)
),

candidates as (
    select result, list(candidate order by rank, why)[:5] as candidates
    from (
        select * exclude (slip)
        from (from miscopied union all by name from misstated union all by name from headlines)
        qualify rank = min(rank) over (partition by result)
            and row_number() over (partition by result, figure order by rank, why) = 1
    ) as candidate
    group by result
)

select source_id, text, line, coalesce(candidates, []) as candidates,
    format(
        '{}:{} gives {}{}',
        source_id, line, text,
        coalesce(
            ' in "' || sentence || '"', ' for "' || row_label || '", "' || column_label || '".'
        )
    ) || coalesce(' The paper file has ' || array_to_string([
        format('{} for {} ({})', it.figure, it.why, it.location) for it in candidates
    ], '; ') || '.', ' It is nowhere in the paper''s text.') as shown
from results
left join candidates using (result)
where candidates is not null or result in (from nowhere)
qualify row_number() over (partition by source_id, text order by line, result) = 1
