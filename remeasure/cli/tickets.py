"""`remeasure tickets`: review from the terminal."""

from typing import Annotated, Literal

import typer

from remeasure.cli.output import Format, FormatOption, counted, plain, print_rows, say
from remeasure.cli.place import chosen_project, command_for
from tasks.snapshot import current_snapshot
from tasks.tickets.lookup import find_ticket_id
from warehouse.reader import Row

app = typer.Typer(no_args_is_help=True, help="Review what was flagged.")

_LISTED = (
    *("ticket_id", "finding_key", "check_name", "subject", "document", "status", "title"),
    *("opened_at", "updated_at"),
)
_TO_WORK_ON = ("open", "accepted")

TicketIds = Annotated[
    list[str], typer.Argument(metavar="ID...", help="Tickets' ids, or their first few characters.")
]


def print_headline(ticket: Row, label: str) -> None:
    where = f" in {ticket['document']}" if ticket["document"] else ""
    about = f"  {label}  {ticket['check_name']}  {ticket['subject']}{where}"
    say(plain(ticket["ticket_id"], "bold cyan"), about)
    say(f"    {ticket['title']}")


@app.command("list")
def list_tickets(
    context: typer.Context,
    everything: Annotated[
        bool, typer.Option("--all", help="Include dismissed and resolved tickets.")
    ] = False,
    style: FormatOption = Format.table,
) -> None:
    """List the tickets that are open or accepted."""
    project = chosen_project(context)
    with current_snapshot(project) as reader:
        tickets = reader.rows("from tickets")
    listed = [ticket for ticket in tickets if everything or ticket["status"] in _TO_WORK_ON]
    if style is not Format.table:
        print_rows(_LISTED, [[ticket[name] for name in _LISTED] for ticket in listed], style)
        return
    for ticket in listed:
        print_headline(ticket, ticket["status"])
    if not tickets:
        say(f"No tickets. `{command_for(project)} check` looks for what to flag.")
    elif closed := len(tickets) - len(listed):
        say(f"{counted(closed, 'closed ticket')} not shown: add --all.", style="dim")


@app.command()
def show(
    context: typer.Context,
    typed_id: Annotated[str, typer.Argument(metavar="ID", help="Its id, or the start of it.")],
    style: FormatOption = Format.table,
) -> None:
    """Show a ticket: the disagreement, what was measured, how to resolve it, and its history."""
    with current_snapshot(chosen_project(context)) as reader:
        ticket_id = find_ticket_id(typed_id, reader.values("select ticket_id from tickets"))
        (ticket,) = reader.rows("from tickets where ticket_id = ?", ticket_id)
        history = reader.rows(
            "select happened_at, event, reason from ticket_events where ticket_id = ?"
            " order by event_number",
            ticket_id,
        )
    if style is not Format.table:
        print_rows([*ticket, "history"], [[*ticket.values(), history]], style)
        return
    print_headline(ticket, ticket["status"])
    say(f"\n{ticket['message']}\n")
    for heading, text in (("Where", ticket["location"]), ("To resolve it", ticket["repair"])):
        if text:
            say(plain(f"{heading}: ", "bold"), text)
    say("\nHistory (UTC)", style="bold")
    for event in history:
        reason = f": {event['reason']}" if event["reason"] else ""
        say(f"  {event['happened_at']:%Y-%m-%d %H:%M}  {event['event']}{reason}")


@app.command()
def accept(
    context: typer.Context,
    typed_ids: TicketIds,
    reason: Annotated[str | None, typer.Option(help="A note for the ticket's history.")] = None,
) -> None:
    """Agree with a ticket. It resolves once a check sees the repair."""
    _decide(context, typed_ids, "accepted", reason)


@app.command()
def dismiss(
    context: typer.Context,
    typed_ids: TicketIds,
    reason: Annotated[str, typer.Option(help="Why it needs no repair.")],
) -> None:
    """Close a ticket without a repair. It stays closed until the reported evidence changes."""
    _decide(context, typed_ids, "dismissed", reason)


def _decide(
    context: typer.Context,
    typed_ids: list[str],
    decision: Literal["accepted", "dismissed"],
    reason: str | None,
) -> None:
    from tasks.steps import decide_tickets

    project = chosen_project(context)
    # Rebuilds a deleted warehouse, which the decision would otherwise publish empty.
    with current_snapshot(project):
        pass
    for ticket_id in decide_tickets(project, typed_ids, decision, reason):
        say(f"{ticket_id} is {decision}.")
