"""Writes reports/latest.html, a self-contained file that is small enough to send by email."""

from base64 import b64encode
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from importlib.resources import files

import jinja2

from quality.verdicts.measured_studies import load_studies
from quality.wording import counted, measure, show, with_spread
from tasks.audit import check_errors, problems
from tasks.project.layout import Project
from tasks.report import queries
from tasks.report.claims import claim_rows
from tasks.report.plots import Plot
from tasks.report.probes import probe_plots
from tasks.report.study_plots import StudyPlots
from tasks.runs.outcomes import RunOutcome
from warehouse.files import replace_text
from warehouse.reader import Reader, Row
from warehouse.snapshots import reading

MOST_TICKETS = 50
MOST_ROWS = 200
MOST_STUDIES = 20
MOST_PLOTS = 40

_TICKETS = f"""
    with shown as (
        from ({queries.TICKETS}) where status in ('open', 'accepted')
        order by {queries.TICKET_ORDER} limit {MOST_TICKETS}
    ),
    own as (from internal.findings semi join shown using (finding_key)),
    rests_on as (
        select finding_key, unnest(cells) as cell_id from own
        union
        select finding_key, unnest([treatment_cell, baseline_cell])
        from own join internal.claim_cells on claim_cells.subject = own.claim
    )
    select *, finding_key in (
        select finding_key from rests_on join internal.cells using (cell_id)
        where second_hand and paper_id is not null
    ) as second_hand
    from shown order by {queries.TICKET_ORDER}
"""


def environment(plot_address: Callable[[Plot], str], *packages: str) -> jinja2.Environment:
    """The report's Jinja environment. The review pages add their own template `packages`."""
    templates = jinja2.Environment(
        loader=jinja2.ChoiceLoader(
            [jinja2.PackageLoader(it) for it in (*packages, "tasks.report")]
        ),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {
        "number": _number,
        "with_spread": with_spread,
        "thousands": "{:,}".format,
        "counted": counted,
        "words": lambda name: name.replace("_", " "),
        "scale": lambda name: "rescored outputs" if name == "rescored" else f"{name} scale",
        "minute": "{:%Y-%m-%d %H:%M} UTC".format,
    }
    templates.globals |= {"plot_address": plot_address, "measure": measure}
    return templates


def _number(
    value: float | None,
    sign: bool = False,
    beside: float | None = None,
    rounding: float | None = None,
) -> str:
    return "–" if value is None else show(value, beside, sign, rounding)


def write_report(project: Project, outcomes: Sequence[RunOutcome]) -> None:
    with reading(project.warehouse) as reader:
        contents = _contents(reader)
    page = environment(_inline).get_template("report.html")
    text = page.render(
        project=project.root.name,
        written_at=datetime.now(UTC),
        style=(files("tasks.report") / "static" / "base.css").read_text(encoding="utf-8"),
        runs=Counter(outcome.state for outcome in outcomes),
        crashes=[f"{it.run.label}: {it.detail}" for it in outcomes if it.state == "crashed"],
        waits=Counter((it.run.study_id, it.detail) for it in outcomes if it.state == "waiting"),
        most_rows=MOST_ROWS,
        **contents,
    )
    replace_text(project.report, text)


def _inline(plot: Plot) -> str:
    from tasks.report.drawing import draw

    return f"data:image/svg+xml;base64,{b64encode(draw(plot).encode()).decode()}"


def _contents(reader: Reader) -> dict[str, object]:
    claims = claim_rows(reader, "study_id is not null")
    return {
        "problems": problems(reader) + check_errors(reader),
        "tickets": reader.rows(_TICKETS),
        "statuses": Counter(reader.values("select status from tickets")),
        "claims": claims,
        "untested_claims": reader.values(
            "select count(*) from claim_verdicts where study_id is null"
        )[0],
        "studies": list(_studies(reader, claims)),
        "study_count": reader.values("select count(distinct study_id) from measured")[0],
        # Only MOST_ROWS are shown, so failures to reproduce come first, and incomparable last.
        "cells": reader.rows(
            f"from ({queries.MEASURED_CELLS})"
            " order by verdict <> 'not_reproduced', verdict = 'not_comparable', cell_id, scale"
        ),
        "cells_not_run": reader.values(
            "select count(*) from reported_vs_measured where verdict = 'not_run'"
        )[0],
        "coverage": reader.rows(queries.COVERAGE),
    }


def _studies(reader: Reader, claims: list[Row]) -> Iterator[Row]:
    measured = [it for it in load_studies(reader).values() if any(it.runs.values())][:MOST_STUDIES]
    for study in measured:
        plotter, share = StudyPlots(reader, study), MOST_PLOTS // len(measured)
        measures = plotter.claimed or plotter.measures()[:1]
        own = [it for it in claims if it["study_id"] == study.study_id]
        plots = [it for each in measures for it in plotter.plots(each, own)]
        plots += probe_plots(reader, study)
        yield {
            "study": study,
            "seed_tables": [plotter.seed_table(it) for it in measures],
            "plots": plots[:share],
            "plots_left_out": len(plots[share:]),
        }
