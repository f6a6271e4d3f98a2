-- One row is a paper file that is linked to a note, or that the note's ids lead to. For each note,
-- the one that is most to be trusted comes first.
select file, paper_file, matches.paper_id, papers.title, identities.first_author, identities.arxiv,
    arxiv_version, published, version_dates, has_every_version, venue, origin, arxiv_is_sure,
    rank, arxiv_differs, title_is_unrelated, is_another_paper
from internal.paper_matches as matches
join internal.papers on papers.source_id = paper_file
join internal.paper_metadata as identities using (source_id)
where rank < 6 or (paper_file, file) in (select (paper_file, file) from internal.paper_notes)
order by file, origin <> 'arxiv', origin = 'second_hand', rank, paper_file
