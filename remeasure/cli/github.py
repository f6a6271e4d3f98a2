"""`remeasure tickets sync`: says what becomes of each issue, and chooses the exit status."""

from remeasure.cli.output import Format, errors, plain, print_rows, say
from tasks.project.layout import Project
from tasks.tickets.github.client import GitHubError
from tasks.tickets.github.steps import Step
from tasks.tickets.github.sync import sync

_COLUMNS = ("ticket_id", "action", "issue", "detail")


def sync_tickets(project: Project, dry_run: bool, style: Format) -> int:
    steps: list[Step] = []
    trouble = None
    try:
        for step in sync(project, dry_run, _say_waiting):
            steps.append(step)
            if style is Format.table:
                issue = f" #{step.issue}" if step.issue else ""
                say(plain(step.ticket_id, "bold cyan"), f"  {step.action}{issue}  {step.detail}")
    except GitHubError as error:
        trouble = str(error)

    if style is not Format.table:
        print_rows(_COLUMNS, [[getattr(it, name) for name in _COLUMNS] for it in steps], style)
    elif not trouble and not any(step.fields for step in steps):
        say("The issues are up to date.")
    elif not trouble and dry_run:
        say("A dry run: nothing was changed.")
    if trouble:
        say(trouble, style="red", to=errors)
    return int(bool(trouble) or any(step.action == "refused" for step in steps))


def _say_waiting(seconds: float) -> None:
    say(f"Waiting {seconds:.0f} s for GitHub's rate limit.", style="dim", to=errors)
