-- severity: warning
-- subjects: from internal.arithmetic
-- idle: No claim states a number, and no column is `derived` by a formula.
-- A stated difference, percentage, average or range cannot come from its cells, however they were
-- rounded. quality/statistics does the sums, in decimal.
select
    subject,
    paper_id,
    claim,
    location,
    possible as holds,
    obstacle,
    true as blocked,
    format('The stated {} of {} does not follow from its cells', what, stated) as title,
    format(
        E'The {} is stated as {}. Allowing for rounding, its cells ({}) give {}.\n\n'
        || 'The statement may rest on other rows or columns, {}or on another version of the paper, '
        || 'or a number may have been copied wrongly.{}',
        what,
        stated,
        operands,
        computed,
        case what
            when 'average' then 'on a weighted mean, '
            when 'difference' then 'on a percentage and not a difference, '
            else 'on another base for the percentage, '
        end,
        if(second_hand, ' The figures here are second-hand.', '')
    ) as message,
    stated || '|' || evidence as evidence
from internal.arithmetic
