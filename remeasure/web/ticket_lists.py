"""Finds, orders and groups the tickets and findings that the inbox lists."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from remeasure.web.snapshot_cache import PageReader
from tasks.report.queries import NIGHT_BEGAN
from warehouse.reader import Reader, Row

Tab = Literal["active", "updated", "open", "accepted", "dismissed", "resolved", "all"]

_MOST_WORDS = 12
_GROUP_KEYS = {"paper": "split_part(subject, '/', 1)", "cause": "check_name", "none": "''"}

# No decision changes `place`, so rows stay where they are while a reviewer works through them.
_TICKETS = f"""
    select ticket_id as id, status, done, news is not null as updated, tickets.subject,
        tickets.check_name, severity, method,
        concat_ws(' ', finding_key, tickets.title, tickets.message, reason) as text,
        row_number() over (
            order by raised_at >= night_began is not false desc,
                news_at >= coalesce(night_began, news_at) is true desc,
                severity is distinct from 'error', date_trunc('hour', raised_at) desc,
                tickets.document is null, split_part(tickets.subject, '/', 1), finding_key, id
        ) as place
    from internal.tickets
    cross join ({NIGHT_BEGAN})
    left join internal.findings using (finding_key)
"""
_FINDINGS = """
    select coalesce(confirm_as, ticket_id) as id, 'info' as status, confirm_as is null as done,
        false as updated, subject,
        check_name, severity, method, concat_ws(' ', finding_key, title, message) as text,
        row_number() over (
            order by document is null, split_part(subject, '/', 1), finding_key
        ) as place
    from internal.findings
    left join (select finding_key, ticket_id from internal.tickets) using (finding_key)
    where severity = 'info' and id is not null
"""
_SEARCH = """
    left join (
        select ticket_id as id, string_agg(reason, ' ') as remarks from internal.ticket_events
        where event in ('commented', 'confirmed', 'accepted', 'dismissed', 'reopened')
        group by ticket_id
    ) using (id)
    left join (select paper_id, title as paper_title from internal.papers)
        on paper_id = split_part(subject, '/', 1)
"""
_SEARCHED = "lower(concat_ws(' ', id, text, paper_title, remarks))"


class Entry(NamedTuple):
    """A ticket or a finding, with what decides its tabs and its group."""

    id: str
    status: str
    done: bool
    updated: bool
    group: str

    def is_in(self, tab: Tab) -> bool:
        if tab == "active":
            return not self.done
        return self.updated if tab == "updated" else tab in ("all", self.status)


@dataclass(frozen=True)
class Filters:
    """The inbox's query parameters. A ticket's page takes them too, for its "next" link."""

    status: Tab = "active"
    group: Literal["paper", "cause", "none"] = "paper"
    check: str = ""
    severity: str = ""
    method: Literal["", "model", "rule"] = ""
    q: str = ""

    def tickets(self, reader: PageReader) -> list[Entry]:
        """Each ticket that matches, whatever its status, in the inbox's order."""
        return self._matching(reader, _TICKETS)

    def findings(self, reader: PageReader) -> list[Entry]:
        """Each info finding that matches, in the inbox's order. A judged one is `done`."""
        return self._matching(reader, _FINDINGS)

    def neighbours(self, reader: PageReader, ticket_id: str) -> Row:
        """The tickets before and after this one, among those that the reviewer is going through."""
        tab = "open" if self.status == "active" else self.status
        listed = [it.id for it in self.tickets(reader) if it.is_in(tab) or it.id == ticket_id]
        return _around(listed, ticket_id)

    def finding_neighbours(self, reader: PageReader, confirm_as: str) -> Row:
        listed = [it.id for it in self.findings(reader) if not it.done or it.id == confirm_as]
        return _around(listed, confirm_as)

    def _matching(self, reader: PageReader, listed: str) -> list[Entry]:
        parameters: Row = {"check": self.check, "severity": self.severity, "method": self.method}
        search, has_words = "", "true"
        if words := self.q.split(None, _MOST_WORDS):
            search = _SEARCH
            has_words = " and ".join(
                f"contains({_SEARCHED}, lower($w{at}))" for at in range(len(words))
            )
            parameters |= {f"w{at}": word for at, word in enumerate(words)}
        query = f"""
            select id, status, done, updated, {_GROUP_KEYS[self.group]} as group_key
            from ({listed}) {search}
            where $check in ('', check_name) and $severity in ('', severity)
                and $method in ('', method) and {has_words}
            order by min(place) over (partition by group_key), place
        """

        def read(it: Reader) -> list[Entry]:
            return list(map(Entry._make, it.connection.execute(query, parameters).fetchall()))

        return reader.cached(read, key=(query, repr(parameters)))


def _around(listed: list[str], own_id: str) -> Row:
    if own_id not in listed:
        return {"previous": None, "next": next(iter(listed), None)}
    at = listed.index(own_id)
    return {"previous": listed[at - 1] if at else None, "next": [*listed, None][at + 1]}
