"""`remeasure add`: drafts paper files, and says what came of each document."""

from typing import TYPE_CHECKING, Annotated

import typer

from quality.wording import counted
from remeasure.cli.arguments import chosen_folder, chosen_project, command_for, shortest
from remeasure.cli.output import errors, progress_bar, say, say_left_out
from tasks.project.problems import InputError

if TYPE_CHECKING:
    from tasks.add.drafter import Additions
    from tasks.add.record import RecordAdditions

_NOTES_NAMED = 10


def add(
    context: typer.Context,
    what: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PATH|ARXIV_ID...",
            help="The papers, their folders, or an export of them such as a .bib file.",
        ),
    ] = None,
    paper_id: Annotated[
        str | None,
        typer.Option(
            "--id", help="The paper's id, if you add just one. Default: first author and year."
        ),
    ] = None,
    record: Annotated[
        bool,
        typer.Option(
            "--record", help="Add the paper of each note: from the paths given, or else from arXiv."
        ),
    ] = False,
) -> None:
    """Add papers to the project, from files, folders or arXiv."""
    project, folder = chosen_project(context), chosen_folder(context)
    if record and paper_id is not None:
        raise InputError("--id names one paper, and --record adds many. Leave one of them out.")
    if record:
        from tasks.add.record import add_record_papers

        with progress_bar() as show:
            result = add_record_papers(project, what or [], folder, show)
        _print_additions(additions := result.additions)
        _print_notes(result)
    elif what:
        from tasks.add.papers import add_papers

        with progress_bar() as show:
            additions = add_papers(project, what, folder, paper_id, show)
        _print_additions(additions)
        if additions.passed_over and not (
            additions.added or additions.repeats or additions.failures
        ):
            raise InputError(
                "No entry has a PDF or an arXiv id. Export the library with its files."
            )
    else:
        raise InputError("Name a file, a folder or an arXiv id, or give --record.")
    if additions.added or additions.without_source:
        say(f"Next: {command_for(project)} check")
    if additions.failures:
        raise typer.Exit(2 if any(isinstance(it, InputError) for it in additions.failures) else 1)


def _print_additions(additions: "Additions") -> None:
    for it in additions.added:
        found = f"{counted(it.tables, 'table')} and {counted(it.cells, 'cell')}"
        source = f"the LaTeX in {it.document.name}/" if it.document.is_dir() else it.document.name
        say(f"Drafted {shortest(it.paper_file)}, with {found}, from {source}.")
        for remark in it.remarks:
            say(f"  {remark}", style="yellow")
    for path in additions.without_source:
        say(f"Drafted {shortest(path)}, with arXiv's metadata and no source.")
    for sentence in additions.passed_over:
        say(sentence, style="yellow")
    for repeat in additions.repeats:
        say(f"{shortest(repeat.document)} is already there, as {shortest(repeat.paper_file)}.")
    say_left_out(additions.left_out)
    for failure in additions.failures:
        say(str(failure), style="red", to=errors)
    counts = {
        "added": len(additions.added),
        "with metadata only": len(additions.without_source),
        "already there": len(additions.repeats),
        "with no PDF or arXiv id": len(additions.passed_over),
        "not added": len(additions.failures),
    }
    if sum(counts.values()) > 1:
        say(", ".join(f"{n:,} {what}" for what, n in counts.items() if n) + ".", style="bold")


def _print_notes(result: "RecordAdditions") -> None:
    if not result.notes:
        say("No note of the record names a paper. Give each an `arxiv`, a `doi` or a `citekey`.")
        return
    lacking = result.without_paper
    say(f"Notes with a paper file: {result.notes - len(lacking):,} of {result.notes:,}.")
    if lacking:
        names = ", ".join(lacking[:_NOTES_NAMED]) + ", …" * (len(lacking) > _NOTES_NAMED)
        say(f"Without one: {names}", style="yellow")
