-- One row is a metric of a run. A run that serves two studies appears under each.
with served as not materialized (
    -- Before the metrics are joined, so that a filter on factors is tried once for each run.
    select runs.* replace (
        coalesce(wanted.arm, runs.arm) as arm,
        coalesce(arms.factors, runs.factors) as factors,
        coalesce(studies.dataset, runs.dataset) as dataset,
        coalesce(studies.scale, runs.scale) as scale
    ), wanted.study_id
    from internal.runs
    left join internal.study_runs as wanted using (run_id)
    left join internal.studies on studies.study_id = wanted.study_id
    left join internal.study_arms as arms on arms.study_id = wanted.study_id and arms.arm = wanted.arm
),

-- A final metric that is not finite has diverged, whatever became of its run. With that as a `case`,
-- a filter on status would have to wait until every run was joined to its metrics.
measurements as (
    select runs.*, metrics.* exclude (run_id, source_id)
    from served as runs
    left join internal.run_metrics as metrics using (run_id)
    where (metrics.not_finite and metrics.point is null) is not true
    union all
    select runs.* replace ('diverged' as status), metrics.* exclude (run_id, source_id)
    from served as runs
    join internal.run_metrics as metrics using (run_id)
    where metrics.not_finite and metrics.point is null
)

select
    run_id,  -- The hash of the run's settings, data, seed and trainer version, or if imported of its study, arm and seed.
    study_id,  -- The study that it serves. Null once no study asks for this run any more.
    arm,  -- The arm's name.
    factors,  -- The arm's settings, as in factors['norm'].
    seed,  -- The random seed.
    metric,  -- What was measured. Null for a run that failed before it measured anything.
    dataset,  -- The data used.
    split,  -- The part of that data, such as dev or test.
    scoring,  -- How it was scored, such as detokenized.
    value,  -- The number. Average only those whose status is completed.
    status,  -- completed, diverged or ignored_source.
    scale,  -- reduced, full or rescored.
    device,  -- The hardware that ran it. An imported run has this and the next two only if its row gave them.
    seconds,  -- The run's wall-clock time, summed over resumptions.
    finished_at,  -- When it finished, in UTC.
    point,  -- Where a probe was read, as in point['step']. Null for a final metric.
    signature,  -- The sacrebleu signature.
    note,  -- The trainer's remark, such as why there is no value.
    versions,  -- The versions of the libraries that ran it.
    ran_for,  -- The study that it was first run for.
    imported_in,  -- The file under results/imports/ that keeps it. Null if it was trained here.
    named_cell as cell_id  -- The reported cell that its imported row named.
from measurements
