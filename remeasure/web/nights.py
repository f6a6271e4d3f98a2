"""Nights, and what ran, failed and waits in each."""

from fastapi import APIRouter, Response

from remeasure.web.site import ThisVisit

router = APIRouter()

_MOST_CHANGES = 50

_RUNS = """
    select attempts.*, status, runs.scale, device, seconds
    from internal.night_runs as attempts
    left join internal.runs on runs.run_id = attempts.run_id and state = 'finished'
    where night_id = ?
    order by state <> 'crashed', status is not distinct from 'completed', state, study_id,
        attempts.arm, attempts.seed
"""
_CHANGES = f"""
    select ticket_id, event, title, check_name, subject, document, count(*) over () as total
    from internal.ticket_events join internal.tickets using (ticket_id)
    where happened_at between ? and ? and event in ('opened', 'reopened', 'resolved')
    order by event <> 'reopened', event, event_number
    limit {_MOST_CHANGES}
"""


@router.get("/nights")
def nights(visit: ThisVisit) -> Response:
    return visit.render("nights.html", nights=visit.paged("from nights order by started_at desc"))


@router.get("/nights/{night_id}")
def night(visit: ThisVisit, night_id: str) -> Response:
    shown = visit.one("night", "from nights where night_id = ?", night_id)
    return visit.render(
        "night.html",
        night=shown,
        runs=visit.paged(_RUNS, night_id),
        changes=visit.reader.rows(_CHANGES, shown["started_at"], shown["finished_at"]),
    )
