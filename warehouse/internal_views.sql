create view internal.document_names as
with names as (
    select lower(document) as name, 1 as rank, source_id from internal.documents
    union all
    select lower(unnest(formerly)), 2, source_id from internal.documents
    union all
    select lower(unnest([arxiv_id, doi, citekey, '@' || citekey])), 3, source_id
    from internal.documents
    union all
    select doi, 3, source_id from internal.note_identities
),

successors as (
    select retired.source_id, min(kept.source_id) as kept
    from internal.documents as retired
    join internal.document_links as links using (source_id)
    join names on names.name = lower(links.target)
    join internal.documents as kept on kept.source_id = names.source_id
    where relation = 'superseded_by' and (
        retired.arxiv_id = kept.arxiv_id or retired.doi = kept.doi or retired.url = kept.url
    )
    group by retired.source_id
)

select names.name, documents.document, documents.source_id as file
from names
left join successors using (source_id)
join internal.documents on documents.source_id = coalesce(kept, names.source_id)
where names.name is not null
qualify row_number() over (partition by names.name order by rank, standing, file) = 1;

comment on view internal.document_names is
    'One row is an id, former id, arXiv id, DOI or citation key, in lower case, with the document that it means today. A retired duplicate means the note that was kept.';

create view internal.paper_matches as
with papers as (
    select source_id as paper_file, paper_id, record, published, doi, citekey,
        coalesce(papers.arxiv, identities.arxiv) as arxiv, identities.first_author_keys,
        -- A byline may be misread, so anybody in it may be the first author.
        if(origin = 'arxiv', identities.first_author_keys,
            list_concat(identities.first_author_keys, byline_keys)) as possible_author_keys
    from internal.papers
    left join internal.paper_metadata as identities using (source_id)
),

notes as (
    select source_id as file, document, standing, kind, arxiv_id, identities.doi, citekey,
        surname_key, coalesce(year(published), "year") as "year"
    from internal.documents
    left join internal.note_identities as identities using (source_id)
),

paper_names as (
    select paper_file, lower(unnest([record, arxiv, doi, citekey])) as name,
        unnest([1, 2, 4, 5]) as rank
    from papers
),

by_id as (
    select paper_file, file, rank from paper_names join internal.document_names using (name)
    union all
    select paper_file, file, 3
    from papers join notes on arxiv_id = arxiv
    where kind = 'note' and standing = 'current'
),

title_keys as (
    select source_id, unnest(keys) as key, 'whole' as form, distinctive, unmistakable
    from internal.titles
    union all
    select source_id, unnest(list_concat(part_keys, near_keys)), 'part', false, false
    from internal.titles
    union all
    select source_id, unnest(beginning_keys), 'beginning', false, false
    from internal.titles semi join papers on paper_file = source_id
),

shared_keys as (
    select paper_file, file, ours.form = theirs.form as is_whole, ours.distinctive,
        ours.unmistakable and theirs.form = 'beginning' as is_unmistakable,
        if(len(first_author_keys) > 0, list_contains(first_author_keys, surname_key), null)
            as same_author,
        coalesce(arxiv_id <> arxiv or notes.doi <> papers.doi, false) as ids_differ,
        coalesce(abs("year" - year(published)) > 2, false) as years_differ,
        coalesce(arxiv_id, notes.doi, notes.citekey, surname_key) is not null as cites_a_paper
    from notes
    join title_keys as ours on ours.source_id = file
    join title_keys as theirs on theirs.key = ours.key
    join papers on paper_file = theirs.source_id
    where standing = 'current' and (ours.form = 'whole' or theirs.form = 'whole')
),

by_title as (
    select paper_file, file, if(is_whole, 6, 7) as rank
    from shared_keys
    where case
        when ids_differ or years_differ then is_whole and same_author
        when is_whole then same_author or distinctive or (same_author is null and cites_a_paper)
        else same_author or is_unmistakable
    end
),

matches as (
    select paper_file, file, min(rank) as rank, bool_or(rank = 6) as same_title
    from (from by_id union all from by_title)
    group by paper_file, file
),

unrelated_titles as (
    select paper_file, file
    from matches
    join internal.titles as ours on ours.source_id = file and ours.role = 'field'
    join internal.titles as theirs on theirs.source_id = paper_file
    where rank < 6 and not same_title and len(ours.stems) > 1
    group by paper_file, file
    having bool_and(
        2 * len(list_intersect(ours.stems, theirs.stems)) < least(len(ours.stems), len(theirs.stems))
    )
)

select paper_file, paper_id, file, document, rank, same_title,
    coalesce(arxiv_id <> arxiv, false) as arxiv_differs,
    unrelated_titles.file is not null as title_is_unrelated,
    coalesce(
        rank > 1 and unrelated_titles.file is not null and len(possible_author_keys) > 0
            and not list_contains(possible_author_keys, surname_key),
        false
    ) as is_another_paper
from matches
join papers using (paper_file)
join notes using (file)
left join unrelated_titles using (paper_file, file);

comment on view internal.paper_matches is
    'One row is a paper file with a note that may be its own. By rank, they share: 1 the `record` key, 2 and 3 the arXiv id, 4 the DOI, 5 the citation key, 6 the title, 7 a part of the title. An id is of another paper if neither title nor first author is the note''s.';

create view internal.paper_notes as
with possible as (
    from internal.paper_matches where not is_another_paper and (same_title or not arxiv_differs)
),

counted as (
    select possible.*, min(rank) over (partition by file) as best_of_note,
        count(distinct titles.keys) over (partition by file, rank) as titles_for_note,
        count(*) over (partition by paper_file, rank) as notes_for_paper
    from possible
    left join internal.titles on titles.source_id = paper_file and role = 'given'
)

select paper_id, paper_file, document, file
from counted
-- A part of a title, or a title against the ids, links only where nothing else could.
where (rank < 7 or (best_of_note = 7 and titles_for_note <= 1 and notes_for_paper = 1))
    and not (arxiv_differs and best_of_note < rank)
qualify row_number() over (partition by paper_file order by arxiv_differs, rank, file) = 1;

comment on view internal.paper_notes is 'One row is a paper file with its note.';

-- Of two rows that have a dataset: true if it is the same, false if the two are known to differ,
-- and null if that is unknown. Two language pairs differ whatever their corpus.
create macro internal.same_dataset(one, other) as case
    when one['dataset_id'] = other['dataset_id'] then true
    when one['dataset_languages'] <> other['dataset_languages'] then false
    when one['dataset_resolved'] and other['dataset_resolved'] then false
end;

create view internal.cell_meanings as
with candidates as (
    select cell_id, meanings.*, 1 as rank
    from internal.cells
    join internal.meanings using (source_id, row_label)
    where cells.table_id is not distinct from meanings.table_id and meanings.column_label is null
    union all
    select cell_id, meanings.*, 2
    from internal.cells
    join internal.meanings using (source_id, table_id, column_label)
    where meanings.row_label is null
    union all
    select cell_id, meanings.*, 3
    from internal.cells
    join internal.meanings using (source_id, table_id, row_label, column_label)
    union all
    select cell_id, meanings.*, 4
    from internal.cells
    join internal.meanings using (source_id, table_id)
    where meanings.row_label is null and meanings.column_label is null
)

select cell_id, aspect, value, name_id, resolved, method, words
from candidates
-- A column's metric does not hold in its row of sizes.
where aspect <> 'metric' or cell_id in (
    select cell_id from internal.cells where coalesce(metric, inferred_metric) is not null
)
-- What a source states of a whole table outranks what a rule reads in a label.
qualify row_number() over (
    partition by source_id, cell_id, aspect
    order by method <> 'person', if(method = 'person', rank, -rank)
) = 1;

comment on view internal.cell_meanings is
    'One row is the meaning that holds for one aspect of a cell. A person''s wins over a rule''s.';

create view internal.judged_cells as
with tested as (
    select unnest([treatment_cell, baseline_cell]) as cell_id
    from internal.claim_cells
    join internal.claims using (subject)
    where method <> 'person' and subject in (select subject from internal.study_claims)
)

select
    cells.* replace (
        coalesce(metric, if(inferred.cell_id is null, null, inferred_metric)) as metric,
        coalesce(dataset, if(inferred.cell_id is null, null, inferred_dataset)) as dataset,
        coalesce(split, if(inferred.cell_id is null, null, inferred_split)) as split,
        coalesce(cells.dataset_id, inferred.dataset_id) as dataset_id,
        coalesce(cells.split_key, inferred.split_key) as split_key,
        annotated or inferred.cell_id is not null as annotated
    )
from internal.cells
left join (
    select distinct on (cell_id) * from internal.inferred_protocols
    where cell_id in (from tested) or source_id in (select source_id from internal.studies)
) as inferred on inferred.cell_id = cells.cell_id;

comment on view internal.judged_cells is
    'One row is a cell as verdicts see it. Its inferred metric, dataset and split count only if a study tests it, or an extracted claim that rests on it.';

create view internal.names as
select aspect, name, min(name_id) as name_id, bool_and(resolved) as resolved
from (
    select aspect, value as name, name_id, resolved
    from internal.meanings where aspect in ('system', 'dataset')
    union all
    select 'dataset', dataset_name, dataset_id, dataset_resolved
    from internal.cells where dataset_name is not null
    union all
    select 'dataset', dataset, dataset_id, dataset_resolved
    from internal.studies where dataset is not null
)
group by aspect, name;

comment on view internal.names is
    'One row is a spelling of a system or a dataset, with the id that all spellings of that name share.';
