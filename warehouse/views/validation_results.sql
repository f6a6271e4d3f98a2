-- One row is an expectation of a Great Expectations suite, in that suite's latest validation.
select
    suite,  -- The name of a file in expectations/, or gate.TABLE for a gate on incoming rows.
    asset,  -- What was validated: a view, or for a gate the files that were new or changed, such as paper files.
    position,  -- The expectation's place in its suite, from 0.
    expectation_type,  -- Its type, such as expect_column_values_to_not_be_null.
    kwargs ->> 'column' as column_name,  -- Its column, if it is about a single one.
    kwargs,  -- Its arguments, as JSON.
    description,  -- Its description, if it has one.
    severity,  -- critical, warning or info, as the suite gives it.
    results.success,  -- Whether it was met. Null if it could not be evaluated.
    element_count,  -- The rows that it looked at, after its row condition. Null unless it judges each row.
    missing_count,  -- Those of them that it left out because they are null.
    unexpected_count,  -- Those of them that break it. With `mostly`, it may be met all the same.
    unexpected_percent,  -- The same, as a percentage of the rows that were not left out.
    observed_value,  -- What it found, such as a mean or a row count, as JSON. Null if it judges each row.
    unexpected_rows,  -- The names of the first 20 rows that break it.
    results.error,  -- Why it could not be evaluated.
    validated_at  -- When, in UTC. A suite is validated again only when it or its rows change.
from internal.expectation_results as results
join internal.validations using (suite, asset)
order by suite, asset, position
