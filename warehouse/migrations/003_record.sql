-- What the checks on the record need to know of each document. docs/record-checks.md has the rules.

-- Its paper's id however it was typed, and the version that the document pins.
alter table internal.documents add arxiv_id varchar;
alter table internal.documents add arxiv_version varchar;
-- `current`; `retired` by its status; or `journal`, for a dated entry, which is history.
alter table internal.documents add standing varchar;

-- "Dehghani et al. (2023), LIT-088". Any of `first_authors` may be the one meant.
create table internal.citations (
    source_id varchar not null,
    document varchar not null,
    line integer not null,
    target varchar not null,
    first_authors varchar[] not null,
    year integer,
    text varchar not null
);

-- Something that a document says the record lacks. `kind` says what `name` is: an `id`, an
-- `author`, a `title`, a `topic`, or a technique whose `origin` is lacking.
create table internal.absences (
    source_id varchar not null,
    document varchar not null,
    line integer not null,
    kind varchar not null,
    name varchar not null,
    year integer,
    sentence varchar not null,
    -- The other documents that its paragraph names.
    beside varchar[] not null
);

-- `role` is `recommends` for a practice, and else where a paper names it: `title`, `keywords` or
-- `table rows`. `name` is the vocabulary's first spelling, if it has one. A practice also has a
-- `setting` row for each word that may narrow its advice.
create table internal.techniques (
    source_id varchar not null,
    role varchar not null,
    name varchar not null
);

-- A number that a note gives, in its own voice, as a result of its own paper. It has a place in
-- one of the note's tables, or a sentence.
create table internal.note_results (
    source_id varchar not null,
    line integer not null,
    paragraph integer not null,
    -- As typed, with no sign or unit.
    text varchar not null,
    value double not null,
    half_digit double not null,
    unit varchar,
    table_id varchar,
    row_label varchar,
    column_label varchar,
    sentence varchar,
    -- Whether it is worded as a gain or a loss, and whether as a result at all.
    is_gap boolean,
    is_outcome boolean,
    -- From here on, one a line: lists take several times as long to load.
    metrics varchar,
    techniques varchar,
    -- The words that narrow what the sentence is about: names, and what follows "on" or "with".
    qualifiers varchar
);

-- The running text of a paper file's source. `whole`: it is the paper, and no excerpt.
create table internal.source_texts (
    source_id varchar not null,
    whole boolean not null,
    numbers varchar[] not null,
    words varchar[] not null
);

-- Equal for "Pre-Norm", "pre norm" and "PreNorm".
create macro internal.bare(text) as regexp_replace(lower(text), '[^\pL\pN]+', '', 'g');
-- The parts of a person's name. Müller is Mueller and Muller too.
create macro internal.name_parts(name) as regexp_extract_all(
    regexp_replace(translate(strip_accents(lower(name)), 'łøđı''’', 'lodi'), '([aou])e', '\1', 'g'),
    '\pL{2,}'
);
create macro internal.words(text) as regexp_extract_all(lower(text), '\pL+|\d+');
-- Words between spaces, and whether one such phrase has another. "RMS Norm" has RMSNorm.
create macro internal.phrase(text) as
    ' ' || trim(regexp_replace(lower(text), '(\pL+|\d+)?[^\pL\d]*', '\1 ', 'g')) || ' ';
create macro internal.names(phrase, part) as coalesce(
    (length(part) > 2 and contains(phrase, part))
        or (length(part) > 8 and contains(replace(phrase, ' ', ''), replace(part, ' ', ''))),
    false
);

create view internal.document_names as
with names as (
    select lower(document) as name, 1 as rank, source_id from internal.documents
    union all
    select lower(unnest(formerly)), 2, source_id from internal.documents
    union all
    select lower(unnest([arxiv_id, doi])), 3, source_id from internal.documents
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
    'One row is an id, former id, arXiv id or DOI, in lower case, with the document that it means today. A retired duplicate means the note that was kept.';

create view internal.paper_notes as
select papers.paper_id, papers.source_id as paper_file, names.document, names.file
from internal.papers
left join internal.document_names as by_record on by_record.name = lower(papers.record)
join internal.document_names as names
    on names.name = coalesce(by_record.name, lower(papers.arxiv))
join internal.documents on documents.source_id = names.file
where (documents.arxiv_id = papers.arxiv) is not false;

comment on view internal.paper_notes is
    'One row is a paper file with its note, found by `record` or else by arXiv id.';
