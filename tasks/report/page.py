"""reports/latest.html: one file that needs nothing else to be read."""

from collections.abc import Sequence
from datetime import UTC, datetime

import jinja2

from quality.statistics.wording import show
from tasks.audit import check_errors
from tasks.ingest.project import problems
from tasks.project.layout import Project, replace_text
from tasks.runs.execute import RunOutcome
from warehouse.reader import Reader, Row
from warehouse.snapshots import reading

# Each run's value for the metrics that its study's claims are about, on test where there is one.
_SEEDS = """
    with values as (
        select study_id, arm, metric, split, seed, status, value, scale, dataset
        from measured
        where point is null and study_id is not null and (
            (study_id, metric) in (select (study_id, metric) from claim_verdicts)
            or study_id not in (select study_id from internal.study_claims)
        )
        qualify rank() over (partition by study_id, metric order by split = 'test' desc, split) = 1
    ),
    runs as (
        select distinct study_id, measured.arm, measured.seed, stored.status
        from measured join internal.runs as stored using (run_id)
    ),
    columns as (select distinct study_id, metric, split, scale, dataset from values)
    select study_id, arm, metric, columns.split, columns.scale, columns.dataset,
        list({'status': coalesce(values.status, runs.status), 'value': value} order by seed)
            as seeds
    from runs
    join columns using (study_id)
    join internal.study_arms using (study_id, arm)
    left join values using (study_id, arm, seed, metric)
    group by study_id, arm, metric, columns.split, columns.scale, columns.dataset, position
    order by study_id, metric, position
"""
_COVERAGE = """
    select check_name, count(*) filter (outcome = 'passed') as passed,
        count(*) filter (outcome = 'flagged') as flagged,
        count(*) filter (outcome not in ('passed', 'flagged')) as unchecked
    from coverage group by check_name order by check_name
"""
_COPY_BASELINES = """
    select study_id, any_value(value) as value from measured
    where metric = 'copy_bleu' and split = 'test' and study_id is not null group by study_id
"""


def write_report(project: Project, outcomes: Sequence[RunOutcome]) -> None:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("tasks.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["number"] = lambda value, sign=False: (
        "–" if value is None else show(value, sign=sign)
    )
    with reading(project.warehouse) as reader:
        page = templates.get_template("report.html").render(
            project=project.root.name,
            written_at=datetime.now(UTC),
            outcomes=outcomes,
            **_contents(reader),
        )
    replace_text(project.report, page)


def _contents(reader: Reader) -> dict[str, object]:
    def by_study(query: str) -> dict[str, list[Row]]:
        return reader.grouped("study_id", query)

    return {
        "troubles": problems(reader) + check_errors(reader),
        "tickets": reader.rows("from tickets where status in ('open', 'accepted')"),
        "claims": reader.rows("from claim_verdicts"),
        "seeds": by_study(_SEEDS),
        "effects": by_study("from factor_effects"),
        "copy_baselines": by_study(_COPY_BASELINES),
        "cells": reader.rows("from reported_vs_measured where verdict <> 'not_run'"),
        "cells_not_run": reader.values(
            "select count(*) from reported_vs_measured where verdict = 'not_run'"
        )[0],
        "coverage": reader.rows(_COVERAGE),
    }
