-- One row is two tables of one paper that have some numbers in common, under the same names.
with shared as (
    -- A number that very many tables share under one name tells none of them apart.
    from named_numbers
    qualify count(*) over (partition by paper_id, name, digits) between 2 and 20
)

select paper_id, one.table_id as here, other.table_id as there
from shared as one
join shared as other using (paper_id, name, digits)
where one.table_id < other.table_id
group by all
having count(*) >= 2
order by all
