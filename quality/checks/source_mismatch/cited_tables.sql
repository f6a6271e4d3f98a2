-- One row is a table, and a table of a loaded paper that its own paper cites, that have some
-- numbers in common under the same names. `keys` are the references to the cited paper.
with loaded as (
    select
        papers.paper_id, papers.source_id, title_key, author_key,
        coalesce(identities.arxiv, papers.arxiv) as arxiv,
        coalesce(identities.year, 2000 + try_cast(identities.arxiv[:2] as integer)) as year
    from internal.papers
    left join internal.paper_identities as identities using (source_id)
),

matches as (
    select entries.source_id, key, loaded.paper_id
    from internal.paper_references as entries
    join loaded using (arxiv)
    union
    select entries.source_id, key, loaded.paper_id
    from internal.paper_references as entries
    join loaded using (title_key)
    union
    select entries.source_id, key, loaded.paper_id
    from internal.paper_references as entries
    join loaded using (author_key)
    where (entries.arxiv <> loaded.arxiv) is not true and if(
        entries.title_key is null or loaded.title_key is null,
        entries.year = loaded.year or contains(text_key, loaded.title_key),
        contains(text_key, loaded.title_key)
    )
),

citations as (
    select citing.paper_id, matches.paper_id as cited_paper, list(key) as keys
    from matches
    join loaded as citing using (source_id)
    where citing.paper_id <> matches.paper_id
    group by all
),

shared as (
    select citations.paper_id, cited_paper, here.table_id, there.table_id as cited_table
    from citations
    join named_numbers as here using (paper_id)
    join named_numbers as there
        on there.paper_id = cited_paper and there.name = here.name and there.digits = here.digits
    group by all
    having count(*) >= 2
)

from shared
join citations using (paper_id, cited_paper)
order by paper_id, table_id, cited_paper, cited_table
