"""How far each arm of each study has come."""

ARM_PROGRESS = """
    select study_id, arm, any_value(position) as position, any_value(arms.factors) as factors,
        any_value(derived) as derived, count(runs.run_id) as finished,
        2 * count(*) filter (status <> 'completed') > count(runs.run_id) as fails
    from internal.study_arms as arms
    join internal.study_runs using (study_id, arm)
    left join internal.runs using (run_id)
    group by study_id, arm
"""
