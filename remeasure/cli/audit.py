"""`remeasure audit`: prints what is wrong in documents, with no project."""

from dataclasses import astuple, fields
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Annotated

import typer

from quality.wording import joined
from remeasure.cli.arguments import chosen_folder
from remeasure.cli.output import (
    Format,
    FormatOption,
    console,
    errors,
    plain,
    print_rows,
    progress_bar,
    say,
    say_left_out,
)

if TYPE_CHECKING:
    from tasks.standalone_audit import AuditFinding

_STYLES = {"error": "bold red", "warning": "bold yellow", "info": "bold"}
_WIDEST = 100


def audit(
    context: typer.Context,
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="The papers, or their folders.")
    ],
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit 1 if there is a warning or an error.")
    ] = False,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write each finding's evidence, as one HTML file."),
    ] = None,
    style: FormatOption = Format.table,
) -> None:
    """Check papers' tables and sentences against each other. Needs no project."""
    from tasks.standalone_audit import AuditFinding, audit_paths

    folder, page = chosen_folder(context), None
    if report:
        from remeasure.audit_report import AuditReport

        page = AuditReport(folder / report)
    with progress_bar() as show:
        result = audit_paths(paths, folder, show, page.gather if page else None)
    if style is Format.table:
        for finding in result.findings:
            _print_finding(finding)
    else:
        columns = [it.name for it in fields(AuditFinding)]
        print_rows(columns, [astuple(it) for it in result.findings], style)
    say_left_out(result.left_out, to=errors)
    for gap in result.gaps:
        say(gap, style="yellow", to=errors)
    for failure in result.failures:
        say(failure, style="red", to=errors)
    say(result.summary, style="bold", to=console if style is Format.table else errors)
    if page:
        page.write(result)
        say(f"Wrote the evidence to {report}.", to=errors)
    if result.failures:
        raise typer.Exit(2)
    raise typer.Exit(int(strict and any(it.is_alarm for it in result.findings)))


def _print_finding(finding: "AuditFinding") -> None:
    say(plain(f"{finding.severity}: {finding.title}", _STYLES[finding.severity]))
    say(f"  {finding.location or finding.file}  [{finding.check_name}]", style="dim")
    if finding.sentence and finding.sentence not in finding.message:
        _say_indented(f"“{finding.sentence}”", "italic")
    cell = joined(
        ", ",
        finding.table,
        finding.row_label and f'row "{finding.row_label}"',
        finding.column_label and f'column "{finding.column_label}"',
    )
    if cell:
        _say_indented(cell)
    for line in filter(None, finding.message.split("\n")):
        _say_indented(line)
    say()


def _say_indented(text: str, style: str = "") -> None:
    # Lines wrap only on a terminal, so that logs can be searched.
    if console.is_terminal:
        text = fill(text, max(min(console.width, _WIDEST) - 2, 20), break_on_hyphens=False)
    say("  " + text.replace("\n", "\n  "), style=style)
