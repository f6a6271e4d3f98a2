-- One row is a place that names a paper's first author. `paper` is its note's id, or the arXiv id
-- of a paper with no note. The lowest `rank` is trusted most: 1 is the note's own field, 2 and 3
-- are citations in that note and in others, and 4 is the paper file, whose `witness` says how
-- its name is known.
with paper_notes as materialized (from internal.paper_notes),

notes as (
    select source_id, documents.document, title, standing, published, first_author,
        first_author_keys,
        lines['author']::integer as author_line, fields['author'] as author_field
    from internal.documents
    left join internal.note_identities using (source_id)
    join internal.document_names as names
        on names.name = lower(documents.document) and names.file = source_id
    where coalesce(first_author, arxiv_id, documents.doi, url, published::varchar) is not null
        or source_id in (select file from paper_notes)
),

places as (
    select document as paper, 1 as rank, [first_author] as names, first_author_keys as keys,
        document, source_id, author_line as line,
        format('{}: {}', coalesce(author_field, 'authors'), first_author) as words
    from notes
    where first_author is not null and standing = 'current'
    union all
    select coalesce(notes.document, target), if(notes.source_id = citations.source_id, 2, 3),
        first_authors, citations.first_author_keys, citations.document, citations.source_id, line,
        citations.text
    from internal.citations
    left join internal.document_names as names on names.name = lower(target)
    left join notes on notes.source_id = names.file
    where (notes.standing = 'current' or (names.name is null and target ~ '[\d.]+'))
        -- Authors of another year are those of another paper, which the sentence names too.
        and (abs(citations.year - year(notes.published)) > 1) is not true
    union all
    select notes.document, 4, [identities.first_author], identities.first_author_keys, null,
        paper_file, null, format('first_author: {}', identities.first_author)
    from paper_notes
    join internal.paper_metadata as identities on identities.source_id = paper_file
    join notes on notes.source_id = file
    where identities.first_author is not null and standing = 'current'
)

select places.*, notes.title, notes.document is not null as has_note,
    author_witness as witness, origin, byline_keys, authors
from places
left join notes on notes.document = paper
left join internal.paper_metadata as identities on identities.source_id = places.source_id
