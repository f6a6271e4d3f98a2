"""`remeasure audit`: prints what is wrong in documents, with no project."""

from dataclasses import astuple, fields
from textwrap import fill
from typing import TYPE_CHECKING, Annotated

import typer

from quality.wording import counted, joined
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
    from tasks.standalone_audit import Audit, AuditFinding

_STYLES = {"error": "bold red", "warning": "bold yellow", "info": "bold"}
_WIDEST = 100


def audit(
    context: typer.Context,
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="The papers, or their folders.")
    ],
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit 1 if a finding is more than `info`.")
    ] = False,
    style: FormatOption = Format.table,
) -> None:
    """Check papers' tables and sentences against each other. Needs no project."""
    from tasks.standalone_audit import AuditFinding, audit_paths

    with progress_bar() as show:
        result = audit_paths(paths, chosen_folder(context), show)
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
    say(_summary(result), style="bold", to=console if style is Format.table else errors)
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


def _summary(result: "Audit") -> str:
    alarms = sum(it.is_alarm for it in result.findings)
    documents, tables, cells, claims = (
        counted(result.loaded[it], it) for it in ("document", "table", "cell", "claim")
    )
    return (
        f"Audited {documents} with {tables}, {cells} and {claims}: {counted(alarms, 'alarm')}, "
        f"{len(result.findings) - alarms:,} for information, and "
        f"{counted(result.outcomes['passed'], 'check')} passed."
    )
