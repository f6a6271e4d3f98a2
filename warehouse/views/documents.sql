-- One row is a document of the record, with its front matter.
select
    document,  -- Its id, which is its file's name without the ending.
    source_id,  -- Its file, relative to the project.
    title,  -- From the front matter, or else its first heading.
    status,  -- Its status in the record, such as Active.
    version,  -- The version of the note, not of its paper.
    filed,  -- The date on which it was filed.
    published,  -- The date of its paper. A day of 01 is often a placeholder.
    first_author,  -- Its paper's first author.
    coalesce(arxiv, arxiv_id) as arxiv,  -- Its paper's arXiv id.
    doi,  -- Its paper's DOI.
    url,  -- Its paper's address.
    consensus,  -- How settled a practice is.
    tags,  -- Its tags. The first is the primary one.
    keywords,  -- Its keywords.
    formerly,  -- The ids that it had before.
    empty_relations,  -- The relations given as an empty list, which says that none was found.
    arxiv_version,  -- The version of its paper that it pins, such as v1.
    citekey,  -- Its paper's key in a reference manager.
    year  -- Its paper's year, as a reference manager gives it.
from internal.documents
order by document
