"""`remeasure tickets`: review from the terminal."""

from typing import Annotated, Literal

import typer

from quality.wording import counted
from remeasure.cli.arguments import chosen_project, command_for
from remeasure.cli.output import Format, FormatOption, plain, print_rows, say
from tasks.project.layout import Project
from tasks.project.problems import InputError
from tasks.tickets.confirmation import unconfirmed
from tasks.tickets.lookup import find_ticket_id
from tasks.tickets.snapshot import current_snapshot
from warehouse.reader import Row

app = typer.Typer(
    no_args_is_help=True, help="List tickets, decide on them, and apply their patches."
)

_LISTED = (
    *("ticket_id", "finding_key", "check_name", "subject", "document", "status", "title"),
    *("opened_at", "updated_at", "done"),
)
_OF_FINDINGS = (
    *("confirm_as", "finding_key", "check_name", "subject", "document", "method", "title"),
    *("message", "repair", "location"),
)
_NOT_CLOSED = ("open", "accepted")
_REOPENED = {
    "ticket": "is open again.",
    "finding": "is back among the findings to confirm.",
    "nothing": "has no decision to take back.",
}

TicketId = Annotated[str, typer.Argument(metavar="ID", help="Its id, or the start of it.")]
TicketIds = Annotated[
    list[str], typer.Argument(metavar="ID...", help="Tickets' ids, or their first few characters.")
]


def print_headline(ticket: Row, label: str) -> None:
    elsewhere = ticket["document"] not in (None, ticket["subject"].partition("/")[0])
    where = f" in {ticket['document']}" if elsewhere else ""
    about = f"  {label}  {ticket['check_name']}  {ticket['subject']}{where}"
    say(plain(ticket["ticket_id"], "bold cyan"), about)
    say(f"    {ticket['title']}")


def _status(ticket: Row) -> str:
    is_finished = ticket["status"] == "accepted" and ticket["done"]
    return "accepted, done" if is_finished else str(ticket["status"])


@app.command("list")
def list_tickets(
    context: typer.Context,
    everything: Annotated[
        bool, typer.Option("--all", help="Include dismissed and resolved tickets.")
    ] = False,
    info: Annotated[
        bool, typer.Option("--info", help="List the info findings, which have no ticket.")
    ] = False,
    style: FormatOption = Format.table,
) -> None:
    """List the tickets that are open or accepted."""
    project = chosen_project(context)
    with current_snapshot(project) as reader:
        tickets, findings = reader.rows("from tickets"), unconfirmed(reader)
    if info:
        _list_findings(project, findings, style)
        return
    listed = [ticket for ticket in tickets if everything or ticket["status"] in _NOT_CLOSED]
    if style is not Format.table:
        print_rows(_LISTED, [[ticket[name] for name in _LISTED] for ticket in listed], style)
        return
    for ticket in listed:
        print_headline(ticket, _status(ticket))
    if not tickets:
        say(f"No tickets. `{command_for(project)} check` opens one for each problem it finds.")
    elif closed := len(tickets) - len(listed):
        say(f"{counted(closed, 'closed ticket')} not shown: add --all.", style="dim")
    if findings:
        say(f"{counted(len(findings), 'info finding')} not shown: add --info.", style="dim")


def _list_findings(project: Project, findings: list[Row], style: Format) -> None:
    if style is not Format.table:
        print_rows(_OF_FINDINGS, [[it[name] for name in _OF_FINDINGS] for it in findings], style)
        return
    for finding in findings:
        _print_finding(finding)
    if not findings:
        say("There are no info findings to confirm.")
        return
    command = f"{command_for(project)} tickets"
    say(f"`{command} show ID` shows one, and `{command} confirm ID` opens its ticket.", style="dim")


def _print_finding(finding: Row) -> None:
    label = "info, from a model" if finding["method"] == "model" else "info"
    print_headline(finding | {"ticket_id": finding["confirm_as"]}, label)


def _print_details(ticket: Row) -> None:
    say(f"\n{ticket['message']}\n")
    for heading, text in (("Where", ticket["location"]), ("To resolve it", ticket["repair"])):
        if text:
            say(plain(f"{heading}: ", "bold"), text)


def _show_finding(project: Project, finding: Row, style: Format) -> None:
    if style is not Format.table:
        print_rows(_OF_FINDINGS, [[finding[name] for name in _OF_FINDINGS]], style)
        return
    _print_finding(finding)
    _print_details(finding)
    say(f"\nIf it is right: {command_for(project)} tickets confirm {finding['confirm_as']}")
    say(f"If not: {command_for(project)} tickets dismiss {finding['confirm_as']} --reason TEXT")


@app.command()
def show(
    context: typer.Context,
    typed_id: TicketId,
    style: FormatOption = Format.table,
) -> None:
    """Show a ticket: the disagreement, what was measured, its patches, and its history."""
    from remeasure.cli.repairs import print_choices
    from tasks.tickets.repairs import choices

    project = chosen_project(context)
    with current_snapshot(project) as reader:
        ids = reader.values("select ticket_id from tickets")
        findings = {it["confirm_as"]: it for it in unconfirmed(reader)}
        ticket_id = find_ticket_id(typed_id, {*ids, *findings})
        if ticket_id not in ids:
            _show_finding(project, findings[ticket_id], style)
            return
        (ticket,) = reader.rows("from tickets where ticket_id = ?", ticket_id)
        history = reader.rows(
            "select happened_at, event, reason from ticket_events where ticket_id = ?"
            " order by event_number",
            ticket_id,
        )
        try:
            offered, skip_reason = choices(project, reader, ticket_id), None
        except InputError as error:
            offered, skip_reason = [], str(error)
    if style is not Format.table:
        listed = [{"number": it.number, "label": it.label, "diff": it.diff} for it in offered]
        print_rows([*ticket, "history", "choices"], [[*ticket.values(), history, listed]], style)
        return
    print_headline(ticket, _status(ticket))
    _print_details(ticket)
    print_choices(offered, numbered=len(offered) > 1)
    if offered:
        which = " --choice N" * (len(offered) > 1)
        say(f"\nTo write it: {command_for(project)} tickets apply {ticket_id}{which}")
    elif skip_reason:
        say(plain("No patch now: ", "bold"), skip_reason)
    say("\nHistory (UTC)", style="bold")
    for event in history:
        reason = f": {event['reason']}" if event["reason"] else ""
        say(f"  {event['happened_at']:%Y-%m-%d %H:%M}  {event['event']}{reason}")


@app.command()
def confirm(
    context: typer.Context,
    typed_ids: Annotated[
        list[str],
        typer.Argument(metavar="ID...", help="Ids from `tickets list --info`, or finding keys."),
    ],
    reason: Annotated[str | None, typer.Option(help="A note for the ticket's history.")] = None,
) -> None:
    """Open a ticket for an info finding, such as one that a language model proposed."""
    from tasks.steps import judge_findings

    for finding in judge_findings(chosen_project(context), typed_ids, "confirmed", reason):
        say(f"{finding['confirm_as']} is confirmed: {finding['title']}")


@app.command()
def accept(
    context: typer.Context,
    typed_ids: TicketIds,
    reason: Annotated[str | None, typer.Option(help="A note for the ticket's history.")] = None,
) -> None:
    """Mark a ticket as right. If it is about a note, it resolves once the note is repaired."""
    _decide(context, typed_ids, "accepted", reason)


@app.command()
def dismiss(
    context: typer.Context,
    typed_ids: TicketIds,
    reason: Annotated[str, typer.Option(help="Why it needs no repair.")],
) -> None:
    """Close a ticket without a repair. It stays closed unless its evidence changes."""
    _decide(context, typed_ids, "dismissed", reason)


@app.command()
def reopen(
    context: typer.Context,
    typed_ids: TicketIds,
    reason: Annotated[str | None, typer.Option(help="A note for the ticket's history.")] = None,
) -> None:
    """Take back an acceptance, a dismissal or a confirmation."""
    from tasks.steps import reopen_tickets

    project = chosen_project(context)
    # Rebuild a missing or outdated snapshot first, so that the change shows in it.
    with current_snapshot(project):
        pass
    for ticket_id, reopened in reopen_tickets(project, typed_ids, reason).items():
        say(f"{ticket_id} {_REOPENED[reopened]}")


@app.command()
def comment(
    context: typer.Context,
    typed_id: TicketId,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="What to say.")],
) -> None:
    """Add a remark to a ticket's history."""
    from tasks.tickets import comments

    comments.comment(chosen_project(context), typed_id, text)
    say("The comment is in the ticket's history.")


@app.command()
def apply(
    context: typer.Context,
    typed_id: TicketId,
    choice: Annotated[
        int | None, typer.Option(metavar="N", help="Which patch, where there are several.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Write it without asking.")] = False,
) -> None:
    """Show a ticket's patch and, once you confirm it, write it to the record."""
    from remeasure.cli.repairs import apply_repair

    raise typer.Exit(apply_repair(chosen_project(context), typed_id, choice, yes))


@app.command()
def sync(
    context: typer.Context,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would be done, and change nothing.")
    ] = False,
    style: FormatOption = Format.table,
) -> None:
    """Mirror the tickets to GitHub Issues: create, update, close and reopen."""
    from remeasure.cli.github import sync_tickets

    raise typer.Exit(sync_tickets(chosen_project(context), dry_run, style))


def _decide(
    context: typer.Context,
    typed_ids: list[str],
    decision: Literal["accepted", "dismissed"],
    reason: str | None,
) -> None:
    from tasks.steps import decide_tickets, judge_findings

    project = chosen_project(context)
    # Rebuild a missing or outdated snapshot first, so that the decision shows in it.
    with current_snapshot(project) as reader:
        tickets = dict(
            reader.connection.execute("select ticket_id, status from tickets").fetchall()
        )
        findings = {it["confirm_as"] for it in unconfirmed(reader)}
    ids = list(dict.fromkeys(find_ticket_id(it, tickets.keys() | findings) for it in typed_ids))
    info = [it for it in ids if it in findings and tickets.get(it, "resolved") == "resolved"]
    if info and decision == "accepted":
        raise InputError(f"{info[0]} is an info finding. Confirm it first, with `tickets confirm`.")
    if others := [it for it in ids if it not in info]:
        decide_tickets(project, others, decision, reason)
    if info:
        judge_findings(project, info, "dismissed", reason)
    for ticket_id in ids:
        say(f"{ticket_id} is {decision}.")
