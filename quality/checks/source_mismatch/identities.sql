-- One row is a paper that has a source, the older of two versions first.
select paper_id, source_id, identities.arxiv, title_key, shortened_title_keys, author_key
from internal.paper_identities as identities
join internal.papers using (source_id, paper_id)
order by
    try_cast(regexp_extract(arxiv_version, '\d+') as integer),
    coalesce(version_date, published),
    paper_id
