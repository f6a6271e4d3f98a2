-- severity: warning
-- subjects: from internal.claim_effects
-- idle: No claim states a difference or a range.
-- Inside a claim's scope, two cells that differ in its credited factors as its arms do, and in
-- nothing else, stand the other way round: by more than their noise or, if they report none, by
-- more than half of the claimed effect.
-- The claim's own two rows count in every column of their table, whatever is known of their factors.
-- Thousands of claims may be about one contrast. So each contrast is looked up once, and claims
-- meet only the worst reversal at each point of their scope.
-- Keys are MD5 digests, because DuckDB's own hash collides on labels that differ in a digit or two.
with scoped as (from internal.claim_effects join internal.scope_points using (subject)),

own_rows as (
    select distinct
        subject,
        json_array(baseline.paper_id, baseline.table_id, baseline.row_label) as from_row,
        json_array(treatment.paper_id, treatment.table_id, treatment.row_label) as to_row
    from internal.claim_cells
    join internal.cells as treatment on treatment.cell_id = treatment_cell
    join internal.cells as baseline on baseline.cell_id = baseline_cell
    where treatment.table_id = baseline.table_id and treatment.column_label = baseline.column_label
),

questions as materialized (
    select
        *,
        md5_number(json_array(metric, factors, from_levels)) as from_arm,
        md5_number(json_array(metric, factors, to_levels)) as to_arm
    from scoped
    union all
    select scoped.*, md5_number(metric || from_row), md5_number(metric || to_row)
    from scoped
    join own_rows using (subject)
),

results as materialized (
    select
        cells.rowid as id,
        cell_id, metric, dataset_key, split_key, scoring_key, factor_keys, unit, half_digit,
        maximum,
        -- A failure is worse than any number.
        coalesce(value, if(direction = 'higher', '-inf', 'inf')::double) as score,
        (uncertainty + uncertainty_half_digit) * widest as error,
        cell_id in (select cell_id from internal.quotes) as quoted,
        md5_number(json_array(metric, factor_keys)) as system,
        -- Cells are compared along a column, or along a row where the systems are the columns.
        json_array(paper_id, table_id, dataset_key, split_key, scoring_key, unit) as protocol,
        md5_number(protocol || '|' || column_label) as in_column,
        [md5_number(protocol || '-' || row_label), if(described, in_column, null)] as lines,
        md5_number(metric || json_array(paper_id, table_id, row_label)) as in_row
    from internal.cells
    left join internal.metrics using (metric)
    left join internal.spreads
        on spreads.uncertainty_kind is not distinct from cells.uncertainty_kind
        and spreads.runs is not distinct from cells.runs
    where metric in (select metric from questions)
        and not derived and table_id is not null and metric_origin <> 'doubtful'
        and (digits[1] <> '+' or (status = 'fail' and direction is not null))
        and (value < minimum or value > maximum) is not true
),

systems as materialized (
    select *, unnest(map_keys(factor_keys)) as factor
    from (select distinct on (system) system, metric, factor_keys from results)
),

-- Each set of credited factors is looked up by its rarest.
factor_sets as (
    select factors, metric, arg_min(factor, uses) as factor
    from (select distinct factors, metric, unnest(factors) as factor from questions)
    join (select factor, count(*) as uses from systems group by factor) using (factor)
    group by factors, metric
),

roles as materialized (
    select
        system,
        md5_number(json_array(metric, factors, [factor_keys[it] for it in factors])) as arm,
        md5_number(list_sort([it for it in map_entries(factor_keys) if it.key not in factors])::varchar)
            as held_fixed
    from systems
    join factor_sets using (factor, metric)
    where arm in (select unnest([from_arm, to_arm]) from questions)
),

-- Of two rows for one system, the paper's own counts. If that leaves two, they differ in something
-- that the paper file does not say.
arms as materialized (
    select arm, held_fixed, line, arg_min(id, quoted) as id
    from (select id, quoted, system, unnest(lines) as line from results)
    join roles using (system)
    where line is not null
    group by arm, held_fixed, line
    having count(*) = 1 or count(*) filter (not quoted) = 1
    union all
    select in_row, 0::uhugeint, in_column, id
    from results
    where in_row in (select unnest([from_arm, to_arm]) from questions)
),

arm_counts as (select arm, count(*) as uses from arms group by arm),

contrasts as materialized (
    select
        from_arm,
        to_arm,
        if(treated.uses <= base.uses, to_arm, from_arm) as arm,
        if(treated.uses <= base.uses, from_arm, to_arm) as other_arm
    from (select distinct from_arm, to_arm from questions)
    join arm_counts as treated on treated.arm = to_arm
    join arm_counts as base on base.arm = from_arm
),

rarer_arms as materialized (from contrasts join arms using (arm)),

pairs as materialized (
    select
        from_arm,
        to_arm,
        if(one.arm = to_arm, one.id, other.id) as treatment_id,
        if(one.arm = to_arm, other.id, one.id) as baseline_id
    from rarer_arms as one
    join arms as other using (held_fixed, line)
    where other.arm = one.other_arm
),

comparisons as (
    select
        from_arm,
        to_arm,
        sign,
        dimensions,
        [
            coalesce(case it
                when 'dataset' then treatment.dataset_key
                when 'split' then treatment.split_key
                when 'scoring' then treatment.scoring_key
            end, treatment.factor_keys[it])
            for it in dimensions
        ] as point,
        treatment.split_key as its_split,
        treatment.unit as its_unit,
        least(treatment.score, baseline.score) as lower,
        greatest(treatment.score, baseline.score) as higher,
        treatment.maximum is not distinct from 100 as out_of_100,
        out_of_100 and higher <= 1 as its_fractions,
        treatment.cell_id as treatment_cell,
        baseline.cell_id as baseline_cell,
        sign * (baseline.score - treatment.score)
            - coalesce(treatment.half_digit + baseline.half_digit, 0) as reversal,
        if(isinf(reversal), reversal, reversal / abs(baseline.score)) as its_share,
        if(isinf(reversal), null, 2 * sqrt(
            coalesce(treatment.error, baseline.error) ^ 2
            + coalesce(baseline.error, treatment.error) ^ 2
        )) as noise
    from pairs
    join (select distinct from_arm, to_arm, sign, dimensions from questions)
        using (from_arm, to_arm)
    join results as treatment on treatment.id = treatment_id
    join results as baseline on baseline.id = baseline_id
    -- Two failures say nothing, and a fraction beside a percentage is for impossible_value.
    where not isnan(reversal)
        and not (out_of_100 and lower between 1e-9 and 1 and higher between 50 * lower and 100)
),

places as (
    select
        from_arm, to_arm, sign, dimensions, point, its_split, its_unit, its_fractions,
        count(*) as compared,
        min(treatment_cell) as first_cell,
        max({amount: reversal, treatment_cell: treatment_cell, baseline_cell: baseline_cell})
            filter (reversal > noise) as beyond_noise,
        max({amount: reversal, treatment_cell: treatment_cell, baseline_cell: baseline_cell})
            filter (reversal > 1e-9 and noise is null) as largest,
        max({amount: its_share, treatment_cell: treatment_cell, baseline_cell: baseline_cell})
            filter (reversal > 1e-9 and noise is null) as largest_share
    from comparisons
    group by from_arm, to_arm, sign, dimensions, point, its_split, its_unit, its_fractions
),

judged as (
    select
        subject,
        compared - list_contains(cells, first_cell)::integer > 0 or len(cells) > 2 as compared,
        questions.metric = claims.metric and measure <> 'relative_percent'
            and its_fractions = in_fractions and its_unit is not distinct from unit as same_scale,
        coalesce(beyond_noise, case
            when same_scale and largest.amount > size / 2 then largest
            when not same_scale and largest_share.amount > share / 2 then largest_share
        end) as reversal,
        beyond_noise is not null as by_noise
    from questions
    join places using (from_arm, to_arm, sign, dimensions, point)
    join internal.claims using (subject)
    -- No result is a claim about training data, and one with a scope keeps to its own split.
    where lists_splits or its_split = split_key or (
        its_split is distinct from 'train' and (scope is null or its_split || split_key is null)
    )
),

by_claim as (
    select
        subject,
        bool_or(compared) as compared,
        max({by_noise: by_noise, reversal: reversal}) filter (reversal is not null) as worst
    from judged
    group by subject
),

reversals as (
    select
        subject,
        worst.by_noise,
        treatment,
        baseline,
        [
            it.key || ': ' || it.value for it in map_entries(treatment.factors)
            if baseline.factors[it.key] = it.value
        ] as held_fixed,
        treatment.row_label = baseline.row_label as along_row,
        concat_ws('/', treatment.paper_id, treatment.table_id) as place
    from by_claim
    join internal.cells as treatment on treatment.cell_id = worst.reversal.treatment_cell
    join internal.cells as baseline on baseline.cell_id = worst.reversal.baseline_cell
)

select
    subject,
    claims.paper_id,
    subject as claim,
    claims.location,
    case when place is not null then false when compared and not slip then true end as holds,
    coalesce(
        effects.obstacle,
        if(
            len(effects.factors) = 0,
            'Its arms are not known to differ, all in one way, in a factor that it credits.',
            'No other pair of cells in its scope differs in just what it credits.'
        )
    ) as obstacle,
    slip as blocked,
    format(
        'The effect of {} reverses in {}{}',
        worded,
        place,
        coalesce(
            ', on ' || treatment.dataset,
            format(', in "{}"', if(along_row, treatment.row_label, treatment.column_label))
        )
    ) as title,
    format(
        E'The claim rests on {}, for {} ({}), and {}. In {}{}{}, the same change goes the '
        || E'other way, by more than {}: "{}" has {} {} in "{}" ({}), '
        || E'and "{}" has {} in "{}" ({}).\n\n'
        || 'The two comparisons may differ in something that their paper files do not say, such '
        || 'as the metric. The claim may be meant more narrowly, or either may be chance.{}{}',
        contrast,
        worded,
        operands,
        coalesce('has the scope ' || scope, 'has no `scope`, so it is taken to hold anywhere'),
        place,
        coalesce(', on ' || treatment.dataset, ''),
        if(len(held_fixed) > 0, ', with ' || array_to_string(held_fixed, ', '), ''),
        if(by_noise, 'its noise', 'half of the claimed effect'),
        treatment.row_label, treatment.text, treatment.metric, treatment.column_label,
        treatment.location,
        baseline.row_label, baseline.text, baseline.column_label, baseline.location,
        if(treatment.second_hand or baseline.second_hand, ' Those figures are second-hand.', ''),
        coalesce(' ' || effects.obstacle, '')
    ) as message,
    'Say where the effect holds, and that it reverses in ' || place || '.' as repair,
    concat_ws(
        '|',
        effects.evidence,
        coalesce(baseline.digits, baseline.status),
        coalesce(treatment.digits, treatment.status)
    ) as evidence,
    list_sort(list_distinct(cells || [treatment.cell_id, baseline.cell_id])) as cells,
    if(treatment.source_id <> claims.source_id, [treatment.source_id], null) as rests_on
from internal.claim_effects as effects
join internal.claims using (subject)
left join by_claim using (subject)
left join reversals using (subject)
