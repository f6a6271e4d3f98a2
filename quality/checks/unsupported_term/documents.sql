-- One row is a current document that is about a paper or rests on papers. `listed` has the entries
-- of its `source` and `introduced_by`, and `papers` the paper files that were searched for it.
with listed as (
    select source_id,
        list({relation: relation, position: position, target: target} order by relation, position)
            as listed
    from internal.document_links
    where relation in ('paper', 'source', 'introduced_by') and not contains(target, '://')
    group by source_id
),

searched as (
    select searched.source_id, list({
        relation: relation, position: position, note: note, paper_id: paper_id,
        paper_file: paper_file, unread: unread, version: arxiv_version
    } order by relation, position, paper_file) as papers
    from internal.searched_papers as searched
    join internal.papers using (paper_id)
    group by searched.source_id
)

select source_id, document, arxiv_version as version, coalesce(listed.listed, []) as listed,
    coalesce(searched.papers, []) as papers,
    document in (
        select document from internal.check_results
        where check_name = 'anachronistic_origin' and outcome = 'flagged'
    ) as origin_is_flagged
from internal.documents
left join listed using (source_id)
left join searched using (source_id)
where standing = 'current'
    and (coalesce(arxiv_id, doi) is not null or listed.listed is not null or papers is not null)
qualify row_number() over (partition by document order by papers is null, source_id) = 1
order by document
