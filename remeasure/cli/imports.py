"""`import-runs`: store results measured elsewhere, then do what `check` does."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from quality.wording import counted
from remeasure.cli.arguments import chosen_folder, chosen_project
from remeasure.cli.output import say

if TYPE_CHECKING:
    from tasks.import_runs import Imported
    from warehouse.reader import Reader

_MOST_LISTED = 10
_STUDIES = "select distinct study_id from measured where imported_in = $1"
# The check has already printed those about runs that do not count.
_NOTICES = """
    from coverage where check_name = 'imports' and not starts_with(detail, 'Not counted: ')
    order by subject
"""
_VERDICTS = f"""
    with studies as ({_STUDIES})
    select 'cells' as what, verdict, count(*) as count from reported_vs_measured
    where study_id in (from studies) group by all
    union all
    select 'claims', verdict, count(*) from claim_verdicts
    where study_id in (from studies) group by all
    union all
    select 'factor effects', verdict, count(*) from factor_effects
    where study_id in (from studies) group by all
    order by all
"""


def import_runs(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(help="CSV or JSON: results, a tracker's export or a training log.")
    ],
    mapped: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="FIELD=COLUMN", help="The column that holds a field."),
    ] = None,
    constants: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="FIELD=TEXT", help="A value for all rows, as in scale=full."),
    ] = None,
    factors: Annotated[
        list[str] | None,
        typer.Option("--factor", metavar="[NAME=]COLUMN", help="A column of a factor's levels."),
    ] = None,
    metrics: Annotated[
        list[str] | None,
        typer.Option("--metric", metavar="[NAME=]COLUMN", help="A column of a metric's values."),
    ] = None,
    last: Annotated[
        bool, typer.Option("--last", help="Take the last step of each curve as the run's result.")
    ] = False,
    task: Annotated[
        str | None, typer.Option("--task", help="The task to import from lm-eval's results.")
    ] = None,
    score: Annotated[
        str | None,
        typer.Option(
            "--score", help="The score to import from lm-eval's results, such as acc_norm."
        ),
    ] = None,
) -> None:
    """Load results that were measured elsewhere, and compare them with the papers.

    A row has a seed, a value and a scale, and either a cell (paper, table, row, column) or a
    study, factors and a metric. If any row has a mistake, nothing is imported. You can repeat
    --map, --set, --factor and --metric. lm-eval's results need none of them.
    """
    from remeasure.cli.run_commands import run_check
    from tasks.import_runs import import_file
    from tasks.load.imports.columns import Flags
    from warehouse.snapshots import reading

    project = chosen_project(context)
    flags = Flags(mapped or (), constants or (), factors or (), metrics or (), last, task, score)
    imported = import_file(project, chosen_folder(context) / file, str(file), flags)
    _print_summary(imported)
    status = run_check(project, strict=False)
    with reading(project.warehouse) as reader:
        _print_verdicts(reader, imported.stored_in)
    raise typer.Exit(status)


def _print_summary(imported: "Imported") -> None:
    if imported.stored_in:
        new = f"{counted(imported.values, 'value')} of {counted(imported.runs, 'run')}"
        say(f"Imported {new} into {imported.stored_in}.", style="bold")
    else:
        say("Nothing new to import.", style="bold")
    if imported.known:
        say(f"Already there: {counted(imported.known, 'value')}.")
    if imported.left_out:
        reasons = (f"{counted(count, 'row')} {why}" for why, count in imported.left_out.items())
        say(f"Left out: {', '.join(reasons)}.", style="yellow")
    if imported.absurd:
        values = counted(imported.absurd, "value")
        say(f"Counted as diverged: {values} too large to be a result.", style="yellow")
    if imported.unjudged_curves:
        curves = counted(imported.unjudged_curves, "curve")
        say(f"Stored {curves}. A curve gets no verdict unless you import it with --last.")
    if imported.unread:
        say(f"Columns not read: {_format_names(imported.unread)}.", style="dim")


def _format_names(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED:,} more" * (len(names) > _MOST_LISTED)
    return ", ".join(names[:_MOST_LISTED]) + more


def _print_verdicts(reader: "Reader", stored_in: str | None) -> None:
    if studies := reader.values(f"{_STUDIES} order by study_id", stored_in):
        noun = "study" if len(studies) == 1 else "studies"
        say(f"The runs belong to the {noun} {_format_names(studies)}.")
    for what, rows in reader.grouped("what", _VERDICTS, stored_in).items():
        counts = ", ".join(f"{it['count']:,} {it['verdict']}" for it in rows)
        say(f"Verdicts on {what}: {counts}.")
    notices = reader.rows(_NOTICES)
    for notice in notices[:_MOST_LISTED]:
        say(f"{notice['subject']}: {notice['detail']}", style="yellow")
    if len(notices) > _MOST_LISTED:
        more = counted(len(notices) - _MOST_LISTED, "more notice")
        say(f"See {more} in the view `coverage`, under the check_name imports.", style="yellow")
