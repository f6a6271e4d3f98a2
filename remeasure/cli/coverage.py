"""Tells the terminal what `check` and `nightly` could not check, and what to do about it."""

from quality.wording import counted
from remeasure.cli.arguments import command_for
from remeasure.cli.output import MOST_LISTED, say, say_more
from tasks.project.layout import Project
from tasks.report.causes import causes
from warehouse.reader import Reader, Row

_SUBJECTS_NAMED = 3
_CAUSES_NAMED = 3
_BLOCKED = """
    select detail, any_value(remedy) as remedy, list(distinct subject order by subject) as subjects
    from coverage where outcome = 'blocked'
    group by detail order by min(check_name), min(subject), detail
"""
_UNCOUNTED_IMPORTS = """
    from coverage where check_name = 'imports' and starts_with(detail, 'Not counted: ') limit ?
"""


def print_unchecked(reader: Reader, project: Project) -> None:
    _print_blocked(reader)
    for gap in reader.rows(_UNCOUNTED_IMPORTS, MOST_LISTED):
        say(f"{gap['subject']}: {gap['detail']}", style="yellow")
    _print_causes([it for it in causes(reader) if it["not_checkable"]], project)


def _print_blocked(reader: Reader) -> None:
    for gap in (blocked := reader.rows(_BLOCKED))[:MOST_LISTED]:
        subjects = ", ".join(gap["subjects"][:_SUBJECTS_NAMED])
        if (others := len(gap["subjects"]) - _SUBJECTS_NAMED) > 0:
            subjects += f" and {others:,} more"
        say(f"Not checked: {subjects}. {gap['detail']}", style="yellow")
        say(f"    {gap['remedy']}", style="dim")
    say_more(len(blocked) - MOST_LISTED)


def _print_causes(skipped: list[Row], project: Project) -> None:
    if not skipped:
        return
    total = f"Skipped {counted(sum(it['not_checkable'] for it in skipped), 'check')}."
    useful = [it for it in skipped if it["priority"] != "low"][:_CAUSES_NAMED]
    review = f"`{command_for(project)} review` lists every skipped check, under Coverage."
    if not useful:
        say(f"{total} You need not do anything. {review}", style="dim")
        return
    say(f"{total} You can do something about these:")
    for it in useful:
        say(f"  {it['cause']} ({counted(it['not_checkable'], 'time')})")
        say(f"    {it['remedy']} {_where_to_start(it['examples'][0])}", style="dim")
    say(review, style="dim")


def _where_to_start(first: Row) -> str:
    place = first["table_entry"] or first["location"]
    return f"Start with {first['subject']}{f', at {place}' if place else ''}."
