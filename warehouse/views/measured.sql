-- One row is a metric of a run. A run that serves two studies appears under each.
with served as (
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
)

select
    runs.run_id,  -- The hash of the run's settings, data, seed and trainer version, or if imported of its study, arm and seed.
    runs.study_id,  -- The study that it serves. Null once no study asks for this run any more.
    runs.arm,  -- The arm's name.
    runs.factors,  -- The arm's settings, as in factors['norm'].
    runs.seed,  -- The random seed.
    metrics.metric,  -- What was measured. Null for a run that failed before it measured anything.
    runs.dataset,  -- The data used.
    metrics.split,  -- The part of that data, such as dev or test.
    metrics.scoring,  -- How it was scored, such as detokenized.
    metrics.value,  -- The number. Average only those whose status is completed.
    case when metrics.not_finite and point is null then 'diverged' else runs.status end
        as status,  -- completed, diverged or ignored_source.
    runs.scale,  -- reduced, full or rescored.
    runs.device,  -- The hardware that ran it. An imported run has this and the next two only if its row gave them.
    runs.seconds,  -- The run's wall-clock time, summed over resumptions.
    runs.finished_at,  -- When it finished, in UTC.
    metrics.point,  -- Where a probe was read, as in point['step']. Null for a final metric.
    metrics.signature,  -- The sacrebleu signature.
    metrics.note,  -- The trainer's remark, such as why there is no value.
    runs.versions,  -- The versions of the libraries that ran it.
    runs.ran_for,  -- The study that it was first run for.
    runs.imported_in,  -- The file under results/imports/ that keeps it. Null if it was trained here.
    runs.named_cell as cell_id  -- The reported cell that its imported row named.
from served as runs
left join internal.run_metrics as metrics using (run_id)
