"""Queries that the report and the review pages share."""

# The start of the latest night that ran to its end or was stopped. A night in which every run
# crashed has failed, but it too has checked the project and written its report.
NIGHT_BEGAN = """
    select max(started_at) as night_began from internal.nights
    where state in ('finished', 'stopped')
        or (state = 'failed' and runs_crashed > 0 and runs_finished + runs_interrupted = 0)
"""
# `fresh`: it is open, and has opened or reopened since that night began.
TICKETS = f"""
    with arrivals as (
        select ticket_id, max(happened_at) as arrived_at, arg_max(event, event_number) as arrival
        from internal.ticket_events
        where event in ('opened', 'reopened')
        group by ticket_id
    )
    select tickets.*, findings.severity, findings.location, findings.repair, arrival, arrived_at,
        coalesce(arrived_at >= night_began, true) as recent,
        status = 'open' and recent as fresh
    from internal.tickets
    cross join ({NIGHT_BEGAN})
    left join arrivals using (ticket_id)
    left join internal.findings using (finding_key)
"""
TICKET_ORDER = """
    done, status <> 'open', recent desc, arrival desc, severity,
    date_trunc('hour', arrived_at) desc, document is null, finding_key, ticket_id
"""

# As `reported_vs_measured`, but a cell with both reruns and a released output has a row for each.
MEASURED_CELLS = """
    with verdicts as (
        select cell_id, study_id, measured, measured_sd, seeds, failed_seeds, scale, verdict, reason
        from internal.cell_verdicts
        union all by name
        select cell_id, unnest(released), 'rescored' as scale
        from internal.cell_verdicts where released is not null
    )
    select verdicts.*, paper_id, table_id, row_label, column_label, metric, position,
        text as reported_text, split, rounding_tolerance, second_hand
    from verdicts join internal.cells using (cell_id)
    where verdict <> 'not_run'
"""

# One row is a run that a night planned and that has no result, as its latest attempt left it.
# A later night in which it only waited does not hide a crash.
UNFINISHED_RUNS = """
    select run_id, night_id, runs.state, detail
    from internal.night_runs as runs
    join internal.nights using (night_id)
    anti join internal.runs as finished using (run_id)
    where runs.state <> 'finished'
    qualify row_number() over (
        partition by run_id order by runs.state = 'waiting', started_at desc
    ) = 1
"""

COVERAGE = """
    select check_name,
        count(*) filter (outcome = 'passed' and subject is not null) as passed,
        count(*) filter (outcome = 'flagged') as flagged,
        count(*) filter (outcome not in ('passed', 'flagged') and subject is not null) as unchecked,
        any_value(outcome) filter (subject is null) as outcome,
        any_value(detail) filter (subject is null) as detail
    from coverage group by check_name order by check_name
"""
