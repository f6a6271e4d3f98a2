"""Says what has changed about a ticket that a check finds again."""

import re
import textwrap
from collections.abc import Iterator
from datetime import UTC, datetime

from quality.wording import counted
from tasks.tickets.journal import Event, Finding, Ticket
from warehouse.reader import Reader, naive_utc

# One row is a study that measures a claim or a cell, with the times of its runs for that.
# A run dated in the future, by a wrong clock, would otherwise be new at every check.
_RUNS = """
    with measured as (
        select subject, study_id, verdict, run_id
        from internal.study_claims
        left join internal.claim_verdicts using (subject, study_id)
        join internal.study_runs using (study_id)
        union
        select cell_id, study_id, verdict, run_id
        from internal.study_cells
        left join internal.cell_verdicts using (cell_id, study_id)
        join internal.study_runs using (study_id, arm)
    )
    select subject, measured.study_id, verdict, runs.scale,
        list(coalesce(imported_at, finished_at)) as times
    from measured join internal.runs using (run_id)
    where coalesce(imported_at, finished_at) <= ?
    group by all order by all
"""
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=[A-Z\"])|\n+(?:- )?")
_LINE_NUMBER = re.compile(r"(?<=[A-Za-z]):\d+")
_MOST_QUOTED = 240


class Updates:
    """Compares findings with their tickets, and words the difference for a ticket's history."""

    def __init__(self, reader: Reader) -> None:
        self._runs = reader.grouped("subject", _RUNS, naive_utc(datetime.now(UTC)))

    def event_for(self, ticket: Ticket, finding: Finding) -> Event | None:
        """The `updated` event, or None if nothing has changed."""
        before = ticket.finding
        news = list(self._new_runs(ticket, finding))
        if finding == before and not news:
            return None
        if not news and _has_other_runs(before, finding):
            news.append("It rests on other runs now.")
        if finding.evidence != before.evidence:
            news.append("The reported evidence has changed.")
        changes = [*news, *_rewording(before, finding)]
        return Event(
            ticket_id=ticket.ticket_id,
            event="updated",
            finding=finding,
            reason=" ".join(changes) or "Only the files or lines that it points at have changed.",
            is_news=bool(news) or None,
        )

    def _new_runs(self, ticket: Ticket, finding: Finding) -> Iterator[str]:
        since = ticket.found_at
        # Runs that change nothing in the finding are no news to a person who decided after them.
        if finding == ticket.finding and ticket.decision:
            since = max(since, ticket.decision.at)
        for study in self._runs.get(finding.subject, ()):
            if count := sum(it > naive_utc(since) for it in study["times"]):
                runs = f"{counted(count, 'new run')} in the study {study['study_id']}."
                scale = (
                    "once rescored"
                    if study["scale"] == "rescored"
                    else f"at {study['scale']} scale"
                )
                verdict = (study["verdict"] or "not_run").replace("_", " ")
                yield runs if verdict == "not run" else f"{runs} The verdict {scale}: {verdict}."


def _has_other_runs(before: Finding, after: Finding) -> bool:
    """An earlier release recorded no runs, which is no change of them."""
    pairs = ((before.runs, after.runs), (before.run_counts, after.run_counts))
    return any(old is not None and old != new for old, new in pairs)


def _rewording(before: Finding, after: Finding) -> Iterator[str]:
    if after.finding_key != before.finding_key:
        yield f"It is now about {' in '.join(filter(None, (after.subject, after.document)))}."
    if after.title != before.title:
        yield f"Its title was {_quoted([before.title])}."
    old, new = _sentences(before.message), _sentences(after.message)
    if added := [it for key, it in new.items() if key not in old]:
        yield f"It now says: {_quoted(added)}"
    elif removed := [it for key, it in old.items() if key not in new]:
        yield f"It no longer says: {_quoted(removed)}"


def _quoted(sentences: list[str]) -> str:
    return f"“{textwrap.shorten(' '.join(sentences), _MOST_QUOTED, placeholder=' …')}”"


def _sentences(message: str) -> dict[str, str]:
    """Each under a key that stays the same when only a line number in it changes."""
    return {_LINE_NUMBER.sub("", it): it for it in _SENTENCE_END.split(message) if it}
