"""Defines the commands, and maps each kind of error to an exit status."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from flows.errors import NightError
from quality.errors import ExpectationCrashed
from remeasure.cli import (
    add,
    audit,
    imports,
    plans,
    schedule,
    second_reader,
    status,
    study_drafts,
    tickets,
    try_study,
    worker,
)
from remeasure.cli.arguments import chosen_folder, chosen_project, command_for, parse_flag, shortest
from remeasure.cli.output import Format, FormatOption, errors, print_rows, say
from tasks.project.problems import FetchError, InputError
from tasks.tickets.snapshot import current_snapshot
from warehouse.errors import QueryError, WarehouseError

FAILED = 1
BAD_INPUT = 2
DEFAULT_PORT = 8765

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.add_typer(tickets.app, name="tickets")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"remeasure {version('remeasure')}")
        raise typer.Exit


@app.callback()
def choose_project(
    context: typer.Context,
    project: Annotated[
        Path, typer.Option("-C", metavar="PROJECT", help="Act as if started in this folder.")
    ] = Path(),
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Check the numbers in machine-learning papers, and in your notes about them."""
    context.obj = project


@app.command()
def init(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to make the project.")],
    empty: Annotated[
        bool, typer.Option("--empty", help="Leave out the example papers, studies and notes.")
    ] = False,
) -> None:
    """Make a project. Files that are already in the folder are left as they are."""
    from remeasure.starter import create_project

    project, kept = create_project(chosen_folder(context) / folder, empty)
    where = shortest(project.root)
    say(f"Made a project in {'this folder' if where == '.' else where}.")
    for path in kept:
        say(f"Kept your own {project.relative(path)}.")
    say(f"Next: {command_for(project)} {'add FILE' if empty else 'nightly'}")


@app.command()
def check(
    context: typer.Context,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 if a ticket is open.")] = False,
) -> None:
    """Audit the project's papers, notes and results, and update the tickets. Trains nothing."""
    from remeasure.cli.run_commands import run_check

    raise typer.Exit(run_check(chosen_project(context), strict))


@app.command()
def nightly(
    context: typer.Context,
    budget: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="How long to train, such as 10m. Overrides the setting."),
    ] = None,
) -> None:
    """Run one night now: audit, train the missing runs, audit again, and write a report."""
    from remeasure.cli.run_commands import run_nightly
    from tasks.project.settings import parse_duration

    seconds = parse_flag("--budget", budget, parse_duration)
    raise typer.Exit(run_nightly(chosen_project(context), seconds))


@app.command()
def tables(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A paper, note, spreadsheet or leaderboard.")],
    style: FormatOption = Format.table,
    grid: Annotated[
        bool, typer.Option("--grid", help="Print whole tables, to compare with the document.")
    ] = False,
) -> None:
    """Print the cells of a document's tables. Needs no project."""
    from remeasure.cli.documents import print_tables

    print_tables(chosen_folder(context) / file, str(file), style, grid)


app.command()(audit.audit)
app.command()(add.add)


@app.command()
def sql(
    context: typer.Context,
    query: Annotated[str, typer.Argument(help='One query, such as "from claim_verdicts".')],
    style: FormatOption = Format.table,
) -> None:
    """Query the project's database, read-only. `show tables` lists the views."""
    from warehouse.snapshots import run_query

    with current_snapshot(chosen_project(context)) as reader:
        print_rows(*run_query(reader, query), style)


@app.command("data-docs")
def data_docs(context: typer.Context) -> None:
    """Build Great Expectations' Data Docs from the validations of the last check."""
    from tasks.report.data_docs import write_data_docs

    project = chosen_project(context)
    with current_snapshot(project) as reader:
        say(f"Built Data Docs. Open {shortest(write_data_docs(project, reader))}")


def review(
    context: typer.Context,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1. 0 takes any free one.")
    ] = DEFAULT_PORT,
) -> None:
    """Review tickets and results in a browser. Serves the pages until Ctrl-C."""
    project = chosen_project(context)
    from remeasure.web.server import serve

    serve(project, port, lambda address: say(f"Reviewing at {address} (Ctrl-C stops it)."))


app.command("import-runs")(imports.import_runs)
app.command("draft-study")(study_drafts.draft_study)
app.command()(plans.plan)
app.command("try")(try_study.try_study)
app.command("second-read")(second_reader.second_read)
app.command()(status.status)
app.command()(review)
app.command()(schedule.schedule)
app.command()(worker.worker)


def run() -> None:
    try:
        app(prog_name="remeasure")
    except (InputError, QueryError) as error:
        say(str(error), style="red", to=errors)
        sys.exit(BAD_INPUT)
    except (ExpectationCrashed, FetchError, NightError, WarehouseError, OSError) as error:
        say(str(error), style="red", to=errors)
        sys.exit(FAILED)
