"""Studies, and each one's effects, seeds, curves and probes."""

import json

from fastapi import APIRouter, HTTPException, Response

from remeasure.web.site import CurrentRequest
from tasks.report.claims import claim_rows
from tasks.report.probes import probe_plots
from tasks.report.queries import UNFINISHED_RUNS
from tasks.report.study_plots import Measure, StudyPlots

router = APIRouter()

_MOST_PLOTS = 48

_STUDIES = f"""
    with runs as (
        select study_id, count(distinct wanted.arm) as arms, count(*) as asked,
            count(status) as finished, count(*) filter (status <> 'completed') as failed,
            count(*) filter (state = 'crashed') as crashed, max(finished_at) as finished_at
        from internal.study_runs as wanted
        left join internal.runs using (run_id)
        left join ({UNFINISHED_RUNS}) using (run_id)
        group by study_id
    ),
    verdicts as (
        select study_id, list(distinct verdict order by verdict) as verdicts
        from internal.claim_verdicts group by study_id
    )
    from internal.studies left join runs using (study_id) left join verdicts using (study_id)
"""
_RUNS = f"""
    select run_id, wanted.arm, wanted.seed, coalesce(status, state, 'not_run') as status, device,
        seconds, finished_at, night_id, detail
    from internal.study_runs as wanted
    join internal.study_arms using (study_id, arm)
    left join internal.runs using (run_id)
    left join ({UNFINISHED_RUNS}) using (run_id)
    where study_id = ?
    order by state is distinct from 'crashed', position, wanted.seed
"""


@router.get("/studies")
def studies(request: CurrentRequest) -> Response:
    return request.render("studies.html", studies=request.paged(f"{_STUDIES} order by study_id"))


# Imported runs that name a cell get a study id with slashes, hence `:path`.
@router.get("/studies/{study_id:path}")
def study(request: CurrentRequest, study_id: str, metric: str = "", split: str = "") -> Response:
    reader = request.reader
    shown = request.one("study", f"{_STUDIES} where study_id = ?", study_id)
    measured = reader.studies()[study_id]
    plotter = StudyPlots(reader, measured)
    measures = plotter.measures()
    asked = [it for it in measures if metric in ("", it.metric) and split in ("", it.split_key)]
    if (metric or split) and not asked:
        raise HTTPException(404, f'{study_id} has not measured "{Measure(metric, split, split)}".')
    # An exact match comes first, since an empty `split` is also the tab of values with no split.
    measure = min(asked, key=lambda it: it != Measure(metric, split), default=Measure("", ""))
    claims = claim_rows(reader, "study_id = ?", study_id)
    return request.render(
        "study.html",
        study=shown,
        config=json.loads(shown["config"] or "{}"),
        arms=reader.rows("from internal.study_arms where study_id = ? order by position", study_id),
        claims=claims,
        measures=measures,
        chosen=measure,
        seed_table=plotter.seed_table(measure),
        plots=plotter.plots(measure, claims)[:_MOST_PLOTS],
        effects_measure=plotter.effects_measure(measure.metric),
        effects=reader.rows(
            "from factor_effects where study_id = ? and metric = ?", study_id, measure.metric
        ),
        probes=probe_plots(reader, measured),
        most_plots=_MOST_PLOTS,
        runs=request.paged(_RUNS, study_id),
    )
