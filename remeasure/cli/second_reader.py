"""`remeasure second-read`: asks the second reader now, or shows what it would be sent."""

from threading import Event
from typing import TYPE_CHECKING, Annotated

import typer

from quality.wording import counted
from remeasure.cli.arguments import chosen_project, command_for
from remeasure.cli.output import Format, FormatOption, errors, print_rows, progress_bar, say
from tasks.project.layout import Project
from tasks.project.problems import InputError

if TYPE_CHECKING:
    from tasks.project.second_reader import SecondReaderSettings

_COLUMNS = ("topic", "paper_id", "document", "most_tokens", "system", "user")


def second_read(
    context: typer.Context,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print each request, and send nothing.")
    ] = False,
    tokens: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Overrides `tokens_per_night`.")
    ] = None,
    retry: Annotated[
        bool, typer.Option("--retry", help="Ask again where an answer could not be read.")
    ] = False,
    style: FormatOption = Format.table,
) -> None:
    """Ask the language model named in remeasure.toml to propose findings."""
    from tasks import second_reader, steps
    from tasks.project.settings import load_settings
    from tasks.tickets.confirmation import unconfirmed
    from warehouse.snapshots import reading as reading_snapshot

    project = chosen_project(context)
    settings = load_settings(project).second_reader
    if not settings.endpoint:
        raise InputError(
            "There is no second reader. Give its `endpoint` and `model` under [second_reader] in "
            "remeasure.toml."
        )
    if tokens:
        settings = settings.model_copy(update={"tokens_per_night": tokens})
    if style is not Format.table and not dry_run:
        raise InputError("--format works only with --dry-run. Add --dry-run.")
    steps.ingest_files(project)
    if dry_run:
        _print_requests(project, settings, retry, style)
        return
    with progress_bar() as progress:
        reading = second_reader.read(project, settings, Event(), retry, progress)
    for line in reading.summary() or ["There is nothing new to ask the second reader."]:
        say(line)
    steps.check(project, record_changes=False)
    with reading_snapshot(project.warehouse) as reader:
        waiting = sum(it["method"] == "model" for it in unconfirmed(reader))
    if waiting:
        say(f"The model proposed {counted(waiting, 'finding')} for you to confirm or dismiss.")
        say(f"Next: {command_for(project)} tickets list --info")
    raise typer.Exit(int(bool(reading.failure)))


def _print_requests(
    project: Project, settings: "SecondReaderSettings", retry: bool, style: Format
) -> None:
    from tasks.second_reader import most_tokens, preview

    planned, left = preview(project, settings, retry)
    costs = [most_tokens(prompt, settings) for _, prompt in planned]
    rows = []
    for (it, prompt), cost in zip(planned, costs, strict=True):
        rows.append((it.topic, it.paper_id, it.document, cost, prompt.instructions, prompt.data))
        if style is Format.table:
            say(f"About {it}, for up to {counted(cost, 'token')}:", style="bold")
            say(prompt.instructions, style="dim")
            say(f"{prompt.data}\n")
    if style is not Format.table:
        print_rows(_COLUMNS, rows, style)
    say(
        f"Nothing was sent. {counted(len(planned), 'request')} would go to {settings.model} at "
        f"{settings.endpoint}, for up to {counted(sum(costs), 'token')}.",
        to=errors,
    )
    if left:
        say(f"{left:,} more would be sent if the token limit leaves room.", to=errors)
