-- One row is a typed claim, a derived cell or a paper with numbers that may be recomputed.
select subject
from internal.claims
where method = 'person' and (
    kind in ('difference', 'failure', 'trend', 'tally')
    or concat(stated, stated_low, stated_high) <> ''
)
union all
select cell_id from internal.derivations semi join internal.cells using (cell_id)
union all
select paper_id from papers_to_check
