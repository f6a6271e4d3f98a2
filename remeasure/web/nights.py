"""The pages on nights: what each one ran, and what that did to the tickets."""

from dataclasses import replace

from fastapi import APIRouter, HTTPException, Response

from remeasure.web.night_history import NightHistory
from remeasure.web.site import ROWS_A_PAGE, CurrentRequest
from tasks.nights.crash_details import with_trainer_text
from warehouse.reader import Row

router = APIRouter()

_MOST_CHANGES = 50

_RESULTS = """
    select run_id, status, scale, device, seconds from internal.runs
    where run_id in (select unnest(?::varchar[]))
"""
_CHANGES = f"""
    select ticket_id, event, title, check_name, subject, document, count(*) over () as total
    from internal.ticket_events join internal.tickets using (ticket_id)
    where happened_at between ? and ? and event in ('opened', 'reopened', 'resolved')
    order by event <> 'reopened', event, event_number
    limit {_MOST_CHANGES}
"""
# One row is a ticket that the night found open or decided, with the studies whose new runs bear
# on it. A study's verdict on the ticket's claim says more than those on its cells.
_MEASURED_TICKETS = f"""
    with new_runs as (
        select study_id, wanted.arm, run_id
        from internal.study_runs as wanted join internal.runs using (run_id)
        where run_id in (select unnest($3::varchar[]))
    ),
    old_tickets as (
        select ticket_id, claim, cells
        from internal.tickets join internal.findings using (finding_key)
        where opened_at < $1 and status <> 'resolved' and ticket_id not in (
            select ticket_id from internal.ticket_events
            where happened_at between $1 and $2 and event in ('reopened', 'resolved')
        )
    ),
    on_claims as (
        select ticket_id, study_id, count(distinct run_id) as runs, verdict, scale, answer
        from old_tickets
        join internal.claim_verdicts on subject = claim
        join new_runs using (study_id)
        group by all
    ),
    on_cells as (
        select ticket_id, study_id, count(distinct run_id) as runs, studies.scale,
            if(count(distinct cell_id) = 1, any_value(verdict), null) as verdict,
            if(count(distinct cell_id) = 1, any_value(reason), null) as answer
        from (select ticket_id, unnest(cells) as cell_id from old_tickets)
        join internal.study_cells using (cell_id)
        join new_runs using (study_id, arm)
        join internal.studies using (study_id)
        left join internal.cell_verdicts using (cell_id, study_id)
        anti join on_claims using (ticket_id, study_id)
        group by ticket_id, study_id, studies.scale
    ),
    measured as (from on_claims union all by name from on_cells)
    select ticket_id, title, check_name, subject, document, status, count(*) over () as total,
        list(measured order by study_id) as studies
    from measured join internal.tickets using (ticket_id)
    group by ticket_id, title, check_name, subject, document, status
    order by status = 'dismissed', subject, ticket_id
    limit {_MOST_CHANGES}
"""


@router.get("/nights")
def nights(request: CurrentRequest) -> Response:
    return request.render("nights.html", nights=NightHistory(request).page())


@router.get("/nights/{night_id}")
def night(request: CurrentRequest, night_id: str) -> Response:
    history, reader = NightHistory(request), request.reader
    if not (shown := history.find(night_id)):
        raise HTTPException(404, f'There is no night "{night_id}".')
    runs = history.runs(night_id)
    finished = [it["run_id"] for it in runs if it["state"] == "finished"]
    results = {it["run_id"]: it for it in reader.rows(_RESULTS, finished)}
    runs = sorted((it | {"result": results.get(it["run_id"])} for it in runs), key=_run_order)
    page = request.page_of(len(runs))
    page = replace(page, rows=runs[page.offset : page.offset + ROWS_A_PAGE])
    for run in page.rows:
        run["detail"] = with_trainer_text(request.site.project, run["run_id"], run["detail"])
    period = shown["started_at"], shown["finished_at"]
    is_judged = results and shown["state"] != "running"
    return request.render(
        "night.html",
        night=shown,
        latest=history.latest(),
        runs=page,
        running=sum(it["state"] == "running" for it in runs),
        changes=reader.rows(_CHANGES, *period),
        measured=reader.rows(_MEASURED_TICKETS, *period, finished) if is_judged else [],
    )


def _run_order(run: Row) -> tuple[object, ...]:
    """What runs now comes first, then what crashed, and last what completed."""
    state, completed = run["state"], bool(run["result"]) and run["result"]["status"] == "completed"
    place = run["study_id"], run["arm"], run["seed"]
    return state != "running", state != "crashed", completed, state, *place
