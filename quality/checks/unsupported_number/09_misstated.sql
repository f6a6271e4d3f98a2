-- One row is a doubtful result, with a cell or a claim that its sentence points at.
with stated_claims as (
    select distinct subject, measure, location, ltrim(stated, '+-') as figure,
        unnest([treatment_cell, baseline_cell]) as cell_id
    from internal.claims
    join internal.claim_cells using (subject)
    where stated is not null and kind = 'difference'
),

ties as (
    select result, cell.figure, cell.cell_id, cell.second_hand, cell.location, cell.place as why,
        false as is_claim, false as is_stated, in_scope, names_row, names_metric, names_column,
        cell.unit is not distinct from unit
            or (unit = '%' and cell.unit is null and cell.metric in ('accuracy', 'error', 'f1'))
            as same_unit
    from sentence_cells
    join doubtful using (result)
    where not is_gap and (names_row or in_run)
    union all
    select result, stated_claims.figure, null, bool_or(cell.second_hand), stated_claims.location,
        'the claim ' || subject, true,
        (subject, document) in (
            select subject, names.document
            from internal.statements
            join internal.document_names as names on name = lower(statements.document)
        ),
        bool_or(in_scope), bool_or(names_row), bool_or(names_metric), bool_or(names_column),
        (unit is not distinct from '%') = (measure = 'relative_percent')
    from sentence_cells
    join doubtful using (result)
    join stated_claims on stated_claims.cell_id = cell.cell_id
    group by result, stated_claims.figure, stated_claims.location, subject, document, unit, measure
)

select result, figure, cell_id, ties.second_hand, location, why,
    length(doubtful.text) >= 4 and damerau_levenshtein(doubtful.text, figure) = 1
        and length(split_part(doubtful.text, '.', 2)) = length(split_part(figure, '.', 2))
        as slip,
    if(slip, 2, 3) as rank
from ties
join doubtful using (result)
join internal.documents using (source_id)
where same_unit
qualify case
    -- A sentence that has the paper's number too sets this one beside it.
    when list_contains(figures, figure) then false
    when is_claim then names_metric and (
        (slip and right(doubtful.text, 3) = right(figure, 3) and in_scope and names_row)
        or (slip and is_stated and length(figure) >= 5)
        or (figure not in documents.text and (
            (slip and (is_stated or (in_scope and names_row)))
            or (is_gap and is_first and in_scope and names_row and (is_stated or names_column))
        ))
    )
    when slip then in_scope and (names_column or names_metric)
    else in_scope and names_row and names_column and names_metric and is_first
        and figure::double between value / 2 and value * 2
        and not bool_or(list_contains(figures, figure) and names_column)
            over (partition by result)
end
