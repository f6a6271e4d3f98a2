"""Tells the terminal what `check` and `nightly` could not check."""

from quality.wording import counted
from remeasure.cli.arguments import command_for
from remeasure.cli.output import MOST_LISTED, say, say_more
from tasks.project.layout import Project
from warehouse.reader import Reader

_SUBJECTS_NAMED = 3
_BLOCKED = """
    select detail, list(distinct subject order by subject) as subjects
    from coverage where outcome = 'blocked'
    group by detail order by min(check_name), min(subject), detail
"""
_UNCOUNTED_IMPORTS = """
    from coverage where check_name = 'imports' and starts_with(detail, 'Not counted: ') limit ?
"""


def print_unchecked(reader: Reader, project: Project) -> None:
    for gap in (blocked := reader.rows(_BLOCKED))[:MOST_LISTED]:
        subjects = ", ".join(gap["subjects"][:_SUBJECTS_NAMED])
        if (others := len(gap["subjects"]) - _SUBJECTS_NAMED) > 0:
            subjects += f" and {others:,} more"
        say(f"Not checked: {subjects}. {gap['detail']}", style="yellow")
    say_more(len(blocked) - MOST_LISTED)
    for gap in reader.rows(_UNCOUNTED_IMPORTS, MOST_LISTED):
        say(f"{gap['subject']}: {gap['detail']}", style="yellow")
    (gaps,) = reader.values("select count(*) from coverage where outcome = 'not_checkable'")
    if gaps:
        query = "from coverage where outcome = 'not_checkable'"
        hint = f'{command_for(project)} sql "{query}"'
        say(f"Skipped {counted(gaps, 'check')}. To see why: {hint}", style="dim")
