-- One row is a doubtful result in a sentence as plain as "The paper reports an accuracy of 91.7".
-- That is about the paper's claim, if its file has one claim and one column of that metric, and the
-- note gives the claim's own figure nowhere.
select result, if(is_gap, ltrim(stated, '+-'), cell.figure) as figure,
    if(is_gap, null, cell.cell_id) as cell_id, cell.second_hand,
    if(is_gap, claims.location, cell.location) as location, 4 as rank,
    if(is_gap, 'the claim ' || subject, cell.place) as why
from sentence_cells
join doubtful using (result)
join internal.documents using (source_id)
join internal.claim_cells on treatment_cell = cell.cell_id
join internal.claims using (subject)
where kind = 'difference' and in_scope and names_metric and is_only_column and is_alone
    and (starts_with(phrase, cell.metric_phrase) and ' from ' in phrase or regexp_matches(
        phrase,
        '^ (the (paper|authors) (reports?|finds?|gets?)|the (gain|improvement) is'
        || '|(the|their) (proposed )?(method|model) (reach|achiev|scor|gain|improv)\w*) '
    ))
    and if(
        is_gap,
        (doubtful.unit is not distinct from '%') = (measure = 'relative_percent'),
        cell.value between doubtful.value / 2 and doubtful.value * 2
    )
qualify count(*) over (partition by result) = 1 and figure not in documents.text
