-- severity: warning
-- subjects: from internal.documents where standing = 'current' and (coalesce(first_author, arxiv_id, doi, url, published::varchar) is not null or source_id in (select file from internal.paper_notes union all select source_id from internal.document_links where relation = 'paper'))
-- idle: No document of the record is a note on a paper.
-- A note gives a result that is not in its paper and does not follow from it. A paper file may have
-- only some of its paper's numbers. So a number must be tied to a cell or a claim that differs,
-- unless the paper's whole text was read. In order:
--   1. `supported`: the results that the paper prints or implies
--   2. `miscopied`: cells of a note's table that differ from their counterparts
--   3. `misstated`: unsupported results whose sentence points at a cell or a claim
--   4. `nowhere`: unsupported results of a paper that was read whole
--   5. a finding for each mismatch, or one to pin the version; and what could not be checked
with about as (
    select source_id, source_id as paper_note, false as is_practice
    from internal.documents
    where coalesce(first_author, arxiv_id, doi, url, published::varchar) is not null
    union
    select file, file, false from internal.paper_notes
    union
    select source_id, file, relation = 'source'
    from internal.document_links
    left join internal.document_names on name = lower(target)
    where position = 1 and (
        relation = 'paper'
        or (relation = 'source' and source_id in (select source_id from internal.note_results))
    )
),

notes as materialized (
    select documents.source_id, documents.document, papers.paper_id, paper_file,
        -- A practice is written from its source's note.
        coalesce(documents.arxiv_version, if(is_practice, its_note.arxiv_version, null))
            as note_version,
        papers.arxiv_version as paper_version,
        coalesce(papers.arxiv, documents.arxiv_id, paper_version, note_version) is null
            or (note_version = paper_version) is true as same_version,
        coalesce(whole, false) as whole, is_practice
    from about
    join internal.documents using (source_id)
    left join internal.documents as its_note on its_note.source_id = paper_note
    left join internal.paper_notes on file = paper_note
    left join internal.papers using (paper_id)
    left join internal.source_texts on source_texts.source_id = paper_file
    where documents.standing = 'current'
    qualify row_number() over (
        partition by documents.document
        order by paper_file is null, is_practice, same_version desc, whole desc, paper_file,
            documents.source_id
    ) = 1
),

results as materialized (
    select
        note_results.* replace (
            regexp_extract_all(metrics, '.+') as metrics,
            regexp_extract_all(techniques, '.+') as techniques,
            regexp_extract_all(qualifiers, '.+') as qualifiers
        ),
        document, paper_id, note_results.rowid as result,
        internal.phrase(sentence) as phrase
    from internal.note_results
    join notes using (source_id)
    where paper_id is not null
),

cells as materialized (
    select * replace (abs(value) as value), ltrim(digits, '+-') as figure,
        internal.bare(row_label) as row_key, internal.bare(column_label) as column_key,
        -- A whole number is a count, or too coarse to vouch for a note's decimals.
        if(half_digit < 0.5, half_digit, 0) as slack
    from internal.cells
    where paper_id in (select paper_id from results)
),

-- 1. What the paper prints, and what follows from that, as intervals.
printed as materialized (
    select paper_id, value, slack from cells where value is not null
    union
    select paper_id, abs(unnest(coalesce(parts, [uncertainty]))), 0
    from cells
    where parts is not null or uncertainty is not null
    union
    select paper_id, try_cast(number as double),
        if('.' in number, 0.25 / 10 ** length(split_part(number, '.', 2)), 0)
    from (
        select paper_id, unnest(numbers) as number
        from internal.source_texts join internal.papers using (source_id)
        union
        select paper_id, ltrim(unnest([stated, stated_low, stated_high]), '+-') from internal.claims
        union
        select paper_id, unnest(regexp_extract_all(label, '\d*\.?\d+'))
        from (
            select distinct paper_id, unnest([caption, row_label, column_label, text]) as label
            from cells
        )
    )
    where paper_id in (select paper_id from results) and try_cast(number as double) is not null
),

-- A line is a set of numbers that one might compare. A long one is cut, to keep this linear.
lines as materialized (
    select *, (row_number() over (partition by paper_id, line order by value) - 1) // 200 as block
    from (
        select paper_id, value, slack, metric, dataset, unnest([
            ['column', table_id, column_label], ['row', table_id, row_label],
            ['tables', row_key, column_key]
        ]) as line
        from cells
        where value is not null and not derived
        union
        select paper_id, value, 0, null, null, ['note', source_id, paragraph::varchar] from results
    )
),

pairs as materialized (
    select distinct paper_id, high.value as high, low.value as low, high.slack + low.slack as slack
    from lines as high
    join lines as low using (paper_id, line, block)
    where high.value > low.value and (high.metric = low.metric) is not false
        and (high.dataset = low.dataset or line[1] <> 'row') is not false
        -- Unlike columns of one row, such as a loss and a score.
        and (line[1] <> 'row' or high.metric = low.metric or high.value < 3 * low.value)
),

means as (
    select paper_id, table_id, line[1] as along, avg(value) as value, avg(slack) as slack,
        (row_number() over (partition by paper_id, table_id, along order by avg(value)) - 1) // 200
            as block
    from (
        select *, unnest([['row', row_label], ['row', row_label, metric], ['column', column_label]])
            as line
        from cells
        where value is not null and not derived
    )
    group by paper_id, table_id, line
    having count(*) > 1
),

gaps as (
    from pairs
    union all
    select paper_id, high.value, low.value, least(high.slack, low.slack)
    from means as high
    join means as low using (paper_id, table_id, along, block)
    where high.value > low.value
),

possible as (
    select paper_id, '' as unit, value, slack from printed
    union all
    select paper_id, '', value * 100, slack * 100 from printed where value < 1
    union all
    select paper_id, '', value / 100, slack / 100 from printed where value >= 1 and slack > 0
    union all
    select paper_id, '', value, slack from means
    union all
    select paper_id, '', high - low, slack from gaps
    union all
    select paper_id, '%', 100 - value, slack from cells where value < 100
    union all
    select paper_id, '%', 100 * unnest([(high - low) / low, (high - low) / high, low / high]),
        100 * slack / unnest([low, high, high])
    from gaps
    where low > 0 and paper_id in (select paper_id from results where unit = '%')
    union all
    select paper_id, '×', unnest([high / low, low / high]), slack / unnest([low, high])
    from gaps
    where low > 0 and paper_id in (select paper_id from results where unit = '×')
),

-- Intervals that only touch do not overlap: 27.57 is no rounding of 27.58.
reach as (
    select paper_id, unit, value - 0.99 * slack as low,
        max(value + 0.99 * slack) over (partition by paper_id, unit order by low) as high
    from possible
),

supported as (
    select result
    from (
        select result, paper_id, value, 0.999 * half_digit as slack,
            unnest(list_distinct(['', unit])) as read_as
        from results
    ) as given
    asof join reach on reach.paper_id = given.paper_id and reach.unit = read_as
        and given.value + slack >= reach.low
    where reach.high >= given.value - slack
),

-- 2. A note's copy of a table. Rows and columns match by label, or by most of their numbers.
copied as materialized (
    select result, source_id, paper_id, value, half_digit, [table_id, turned::varchar] as copy,
        if(turned, column_label, row_label) as row_label,
        if(turned, row_label, column_label) as column_label
    from results, (values (false), (true)) as ways(turned)
    where table_id is not null
),

copied_lines as (
    select *, count(*) over (partition by source_id, copy, along, label) as length
    from (
        select source_id, paper_id, copy, value, half_digit,
            unnest(['row', 'column']) as along, unnest([row_label, column_label]) as label
        from copied
    )
),

paper_lines as (
    select paper_id, table_id, value, unnest([null, metric]) as metric,
        unnest(['row', 'column']) as along, unnest([row_label, column_label]) as label
    from cells
),

-- A note may shorten "4 layers" to "4", or head a column with its metric, if that leaves no doubt.
paper_labels as (
    select *, label_key = internal.bare(label) as in_full
    from (
        select *, unnest(list_distinct([
            internal.bare(label),
            internal.bare(metric),
            internal.bare(regexp_replace(label, '^.* / |^(\d+) \pL+$', '\1'))
        ])) as label_key
        from (select distinct paper_id, table_id, along, label, metric from paper_lines)
    )
    qualify in_full or count(*) over (partition by paper_id, table_id, along, label_key) = 1
),

matched_lines as materialized (
    select source_id, copy, along, own, table_id, theirs, bool_or(by_label) as by_label
    from (
        select source_id, copy, ours.along, ours.label as own, table_id, paper.label as theirs,
            in_full as by_label
        from (select distinct source_id, paper_id, copy, along, label from copied_lines) as ours
        join paper_labels as paper
            on paper.paper_id = ours.paper_id and paper.along = ours.along
            and label_key = internal.bare(ours.label)
        union all
        select source_id, copy, along, ours.label, table_id, paper.label, false
        from copied_lines as ours
        join (
            -- A number that several rows share, such as their size, tells none of them apart.
            from paper_lines qualify count(*) over (partition by paper_id, table_id, value) <= 2
        ) as paper using (paper_id, along, value)
        where half_digit < 0.5
        group by all
        having count(distinct value) > greatest(1, max(length) / 2)
    )
    group by all
),

counterparts as materialized (
    select result, cells.table_id, cells as cell,
        by_row.by_label and by_column.by_label as by_label,
        list_bool_or([
            abs(cells.value * scale - copied.value) < cells.half_digit * scale * 0.99
                + copied.half_digit * 0.99
            for scale in [1, 100, 0.01]
        ]) as agrees
    from copied
    join matched_lines as by_row on by_row.along = 'row'
        and (by_row.source_id, by_row.copy, by_row.own)
            = (copied.source_id, copied.copy, copied.row_label)
    join matched_lines as by_column on by_column.along = 'column'
        and (by_column.source_id, by_column.copy, by_column.own, by_column.table_id)
            = (copied.source_id, copied.copy, copied.column_label, by_row.table_id)
    join cells on (cells.paper_id, cells.table_id, cells.row_label, cells.column_label)
        = (copied.paper_id, by_row.table_id, by_row.theirs, by_column.theirs)
    where cells.value is not null and cells.power = 0
    qualify avg(agrees::integer) over (partition by copied.source_id, copied.copy, cells.table_id)
        >= 0.5
),

miscopied as (
    select result, cell.figure, cell.cell_id, cell.second_hand, cell.location, 1 as rank,
        format('"{}", "{}" in {}', cell.row_label, cell.column_label, counterparts.table_id)
            as why
    from counterparts
    join results using (result)
    where result not in (select result from counterparts where agrees)
        -- With labels that are not the paper's own, any number that it prints may be the one meant.
        and (by_label or (paper_id, value) not in (select paper_id, value from printed))
),

-- 3. A sentence that speaks only of what one table has.
doubtful as materialized (
    select *, result = min(result) over (partition by source_id, sentence) as is_first,
        count(*) over (partition by source_id, sentence) = 1 as is_alone,
        regexp_extract_all(sentence, '\d*\.?\d+') as figures
    from results
    where table_id is null and result not in (from supported)
),

named_cells as materialized (
    select cells.*, coalesce(techniques, []) as techniques,
        internal.phrase(row_label) as row_phrase, internal.phrase(column_label) as column_phrase,
        internal.phrase(metric) as metric_phrase,
        -- Prose says WMT'14 for wmt14-en-de, but TED is not enough for ted-gl-en.
        internal.phrase(regexp_replace(dataset, '^(\pL+\d+)-.*', '\1')) as dataset_phrase
    from cells
    left join (
        select cell_id, list(spelling) as techniques
        from (select cell_id, unnest(map_entries(factors), recursive := true) from cells) as its
        join internal.levels on factor = its.key and level = its.value
        group by cell_id
    ) using (cell_id)
    where paper_id in (select paper_id from doubtful) and table_id is not null
),

tables as (
    select paper_id, table_id, list_distinct(flatten(list(techniques))) as techniques,
        paper_id in (
            select paper_id from cells group by all having count(distinct coalesce(metric, '')) = 1
        ) as has_one_metric,
        list(figure) filter (slack > 0) as figures,
        list_distinct(flatten(list(distinct internal.words(concat_ws(
            ' ', caption, row_label, column_label, dataset, metric, split, scoring, factors
        ))))) as words
    from named_cells
    group by paper_id, table_id
),

-- Where a metric has one column in the whole paper file, naming the metric names the column.
only_columns as (
    select paper_id, metric
    from cells
    group by all
    having count(distinct (table_id, column_label)) = 1
),

sentence_cells as materialized (
    select
        result,
        cell,
        list_has_all(tables.words, qualifiers) and list_has_all(tables.techniques, given.techniques)
            as in_scope,
        -- A run of the table's numbers is a copy of it in prose, whichever rows it names.
        is_alone and len(list_intersect(given.figures, tables.figures)) >= 3 as in_run,
        internal.names(phrase, row_phrase) or list_has_any(given.techniques, cell.techniques)
            as names_row,
        list_contains(metrics, cell.metric) or internal.names(phrase, metric_phrase)
            or (has_one_metric and metrics = [] and regexp_matches(phrase, ' (points|scores) '))
            as names_metric,
        internal.names(phrase, column_phrase) or internal.names(phrase, dataset_phrase)
            or (names_metric and only_columns.metric is not null) as names_column
    from doubtful as given
    join named_cells as cell using (paper_id)
    join tables on (tables.paper_id, tables.table_id) = (cell.paper_id, cell.table_id)
    left join only_columns
        on (only_columns.paper_id, only_columns.metric) = (cell.paper_id, cell.metric)
    where cell.value is not null and (names_metric or metrics = [])
),

stated_claims as (
    select paper_id, subject, measure, claims.location, ltrim(stated, '+-') as figure,
        list(distinct cell_id) as cell_ids
    from internal.claims
    join (
        select subject, unnest([treatment_cell, baseline_cell]) as cell_id from internal.claim_cells
    ) using (subject)
    where stated is not null and kind = 'difference'
    group by all
),

ties as (
    select result, cell.figure, cell.cell_id, cell.second_hand, cell.location,
        format('"{}", "{}" in {}', cell.row_label, cell.column_label, cell.table_id) as why,
        false as is_claim, false as is_stated, in_scope, names_row, names_metric, names_column,
        cell.unit is not distinct from unit
            or (unit = '%' and cell.unit is null and cell.metric in ('accuracy', 'error', 'f1'))
            as same_unit
    from sentence_cells
    join doubtful using (result)
    where not is_gap and (names_row or in_run)
    union all
    select result, stated_claims.figure, null, bool_or(cell.second_hand), stated_claims.location,
        'the claim ' || subject, true,
        (subject, document) in (
            select subject, names.document
            from internal.statements
            join internal.document_names as names on name = lower(statements.document)
        ),
        bool_or(in_scope), bool_or(names_row), bool_or(names_metric), bool_or(names_column),
        (unit is not distinct from '%') = (measure = 'relative_percent')
    from sentence_cells
    join doubtful using (result)
    join (select * exclude (cell_ids), unnest(cell_ids) as cell_id from stated_claims)
        as stated_claims on stated_claims.cell_id = cell.cell_id
    group by result, stated_claims.figure, stated_claims.location, subject, document, unit, measure
),

misstated as (
    select result, figure, cell_id, ties.second_hand, location, why,
        length(doubtful.text) >= 4 and damerau_levenshtein(doubtful.text, figure) = 1
            and length(split_part(doubtful.text, '.', 2)) = length(split_part(figure, '.', 2))
            as slip,
        if(slip, 2, 3) as rank
    from ties
    join doubtful using (result)
    join internal.documents using (source_id)
    where same_unit
    qualify case
        -- A sentence that has the paper's number too sets this one beside it.
        when list_contains(figures, figure) then false
        when is_claim then names_metric and (
            (slip and right(doubtful.text, 3) = right(figure, 3) and in_scope and names_row)
            or (slip and is_stated and length(figure) >= 5)
            or (figure not in documents.text and (
                (slip and (is_stated or (in_scope and names_row)))
                or (is_gap and is_first and in_scope and names_row and (is_stated or names_column))
            ))
        )
        when slip then in_scope and (names_column or names_metric)
        else in_scope and names_row and names_column and names_metric and is_first
            and figure::double between value / 2 and value * 2
            and not bool_or(list_contains(figures, figure) and names_column)
                over (partition by result)
    end
),

-- "The paper reports an accuracy of 91.7" is about its claim, if its file has one claim and one
-- column of that metric, and the note gives the claim's own figure nowhere.
headlines as (
    select result, if(is_gap, ltrim(stated, '+-'), cell.figure) as figure,
        if(is_gap, null, cell.cell_id) as cell_id, cell.second_hand,
        if(is_gap, claims.location, cell.location) as location, 4 as rank,
        if(
            is_gap, 'the claim ' || subject,
            format('"{}", "{}" in {}', cell.row_label, cell.column_label, cell.table_id)
        ) as why
    from sentence_cells
    join doubtful using (result)
    join internal.documents using (source_id)
    join internal.claim_cells on treatment_cell = cell.cell_id
    join internal.claims using (subject)
    join only_columns
        on (only_columns.paper_id, only_columns.metric) = (cell.paper_id, cell.metric)
    where kind = 'difference' and in_scope and names_metric and is_alone
        and (starts_with(phrase, cell.metric_phrase) and ' from ' in phrase or regexp_matches(
            phrase,
            '^ (the (paper|authors) (reports?|finds?|gets?)|the (gain|improvement) is'
            || '|(the|their) (proposed )?(method|model) (reach|achiev|scor|gain|improv)\w*) '
        ))
        and if(
            is_gap,
            (doubtful.unit is not distinct from '%') = (measure = 'relative_percent'),
            cell.value between doubtful.value / 2 and doubtful.value * 2
        )
    qualify count(*) over (partition by result) = 1 and figure not in documents.text
),

-- 4. Any result at all, where the paper's whole text was read and has the sentence's names.
nowhere as (
    select result
    from doubtful
    join notes using (source_id)
    join internal.source_texts on source_texts.source_id = paper_file
    -- A practice draws on more than its source.
    where notes.whole and not is_practice and is_outcome
        and list_has_all(source_texts.words, qualifiers)
),

-- 5. The findings.
candidates as (
    select result, list(candidate order by rank, why)[:5] as candidates
    from (
        select * exclude (slip)
        from (from miscopied union all by name from misstated union all by name from headlines)
        qualify rank = min(rank) over (partition by result)
            and row_number() over (partition by result, figure order by rank, why) = 1
    ) as candidate
    group by result
),

mismatches as materialized (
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
),

by_note as (
    select notes.*, mismatched, checked, unfound,
        if(second_hand, ' The paper file''s figures are second-hand: check them too.', '')
            as hearsay
    from notes
    left join (
        select source_id, list(mismatches order by line, text) as mismatched,
            bool_or(list_bool_or([it.second_hand for it in candidates])) as second_hand
        from mismatches
        group by source_id
    ) using (source_id)
    left join (
        select source_id, count(*) as checked,
            list(format('{} (line {})', text, line) order by line, result) filter (
                result not in (from supported) and (source_id, text) not in (
                    select source_id, text from mismatches
                )
            ) as unfound
        from results
        group by source_id
    ) using (source_id)
)

select
    document || '/' || it.text as subject,
    document,
    paper_id,
    source_id || ':' || it.line as location,
    false as holds,
    format('{} gives {}, which is not found in {}', document, it.text, paper_id) as title,
    it.shown || E'\n\nThe number may come from a figure, from a part of the paper that was not '
        || 'read or from another paper, or may be worked out in another way. Or it, or the paper '
        || 'file, may have been copied wrongly.' || hearsay as message,
    'Find the number in the paper. If it is there, add it to the paper file. If not, correct it, '
        || 'or say in its sentence where it comes from.' as repair,
    concat_ws(' ', it.text, [candidate.figure for candidate in it.candidates]) as evidence,
    [candidate.cell_id for candidate in it.candidates if candidate.cell_id is not null] as cells,
    [paper_file] as rests_on,
    json_object('text', it.text, 'line', it.line, 'candidates', [
        {'text': candidate.figure, 'cell_id': candidate.cell_id, 'why': candidate.why}
        for candidate in it.candidates
    ]) as facts
from (select *, unnest(mismatched) as it from by_note where same_version)

union all by name
select
    document as subject,
    document,
    paper_id,
    source_id || ':' || mismatched[1].line as location,
    false as holds,
    format(
        '{} differs from {} in {}, and may be about another version: pin the version',
        document, paper_id, if(len(mismatched) = 1, 'a number', 'some numbers')
    ) as title,
    format(
        E'{} {}, and {} {}. Numbers change between versions, so these may be right:\n\n{}\n\n'
        || 'They may also come from a part of the paper that was not read, or have been copied '
        || 'wrongly.{}',
        document, coalesce('is about ' || note_version, 'does not say which version it is about'),
        paper_file, coalesce('has ' || paper_version, 'does not say which it has'),
        array_to_string(['- ' || it.shown for it in mismatched[:20]], E'\n'), hearsay
    ) as message,
    case
        when paper_version is null then format(
            'Give both {} and {} the `arxiv_version` that was read.', document, paper_file
        )
        when note_version is null then format(
            'Add the `arxiv_version` that was read to the front matter of {}. If that is {}, each '
            || 'number gets a finding of its own.', document, paper_version
        )
        else format(
            'Add a paper file for {}, or bring {} in line with {} and pin that.',
            note_version, document, paper_version
        )
    end as repair,
    concat_ws(' ', note_version, paper_version, list_sort([it.text for it in mismatched]))
        as evidence,
    flatten([
        [candidate.cell_id for candidate in it.candidates if candidate.cell_id is not null]
        for it in mismatched
    ]) as cells,
    [paper_file] as rests_on
from by_note
where mismatched is not null and not same_version

union all by name
select
    document as subject,
    document,
    paper_id,
    case
        when paper_id is null then 'No paper file names this note as its `record`, or has its '
            || 'paper''s arXiv id.'
        when checked is null then 'It gives no result of its own paper that could be looked up.'
        when unfound is not null then format(
            'Of its {} results, {} could not be found or tied to a cell: {}. {}',
            checked, len(unfound), array_to_string(unfound[:10], ', '),
            if(
                whole, 'They may be settings, or about something that the paper does not name.',
                'The paper file has only part of the paper: give it a `source` to check them.'
            )
        )
    end as obstacle,
    if(obstacle is null, true, null) as holds
from by_note
where mismatched is null or unfound is not null
