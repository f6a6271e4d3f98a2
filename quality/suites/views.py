"""For each public view, how its rows are named and which of them one ticket gathers."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ViewRows:
    """SQL expressions over one view. Tickets are keyed by `group`, so it must not change."""

    name: str
    """What a ticket calls one row."""
    group: str
    """The table, claim, study or note that the row belongs to, starting with the id of its paper
    or document where it has one."""
    paper: str = "null"
    document: str = "null"
    """The record's document to repair."""
    location: str = "null"
    cell: str = "null"
    order: str = "null"
    """What the rows are sorted by before their names, for expectations that read them in order."""
    check: str | None = None
    """In a view of the audit's own output, the check that a row is of. Rows of suites are left
    out, or a suite would open tickets about its own tickets without end."""
    changes_between_audits: bool = False
    """Whether it can change although no file that is audited has."""


def _path(*parts: str) -> str:
    return f"concat_ws('/', {', '.join(parts)})"


def _of_audit(view: str, name: str, check: str, order: str = "null") -> ViewRows:
    return ViewRows(
        name=name,
        group=_path(f"'{view}'", check),
        check=check,
        order=order,
        changes_between_audits=True,
    )


_TABLE = _path("paper_id", "table_id")
_CLAIM = _path("paper_id", "claim_id")
_CHECK_OF_EVENT = (
    "(select check_name from tickets where tickets.ticket_id = ticket_events.ticket_id)"
)

VIEWS = {
    "reported": ViewRows(
        name="cell_id",
        group=_path("coalesce(paper_id, document)", "table_id"),
        paper="paper_id",
        document="document",
        location="location",
        cell="cell_id",
    ),
    "results": ViewRows(
        name="cell_id", group=_TABLE, paper="paper_id", location="location", cell="cell_id"
    ),
    "reported_vs_measured": ViewRows(
        name="cell_id", group=_TABLE, paper="paper_id", cell="cell_id"
    ),
    "claims": ViewRows(name=_CLAIM, group=_CLAIM, paper="paper_id", location="location"),
    "claim_verdicts": ViewRows(
        name=f"concat_ws(' in ', {_CLAIM}, study_id)", group=_CLAIM, paper="paper_id"
    ),
    "measured": ViewRows(
        name="concat_ws(', ', study_id, arm, 'seed ' || seed, split, metric, point::varchar)",
        group="coalesce(study_id, ran_for, 'measured')",
        order="(study_id, arm, seed, metric, split, try_cast(point['step'] as double))",
    ),
    "factor_effects": ViewRows(
        name="concat_ws(', ', study_id, factor, change, split, metric)", group="study_id"
    ),
    "documents": ViewRows(
        name="document", group="document", document="document", location="source_id"
    ),
    "document_links": ViewRows(
        name="concat_ws(' ', relation, target)",
        group="document",
        document="document",
        location="location",
    ),
    "prose_numbers": ViewRows(
        name="text", group="document", document="document", location="location"
    ),
    "nights": ViewRows(
        name="'the night of ' || strftime(started_at, '%Y-%m-%d %H:%M:%S')",
        group=_path("'nights'", "strftime(started_at, '%Y-%m-%d')"),
        changes_between_audits=True,
    ),
    "night_runs": ViewRows(
        name="concat_ws(', ', study_id, arm, 'seed ' || seed, 'night ' || night_id)",
        group="study_id",
        changes_between_audits=True,
    ),
    "findings": _of_audit("findings", "finding_key", "check_name"),
    "tickets": _of_audit("tickets", "ticket_id", "check_name", order="opened_at"),
    "ticket_events": _of_audit(
        "ticket_events", "concat_ws(' ', ticket_id, event)", _CHECK_OF_EVENT, order="event_number"
    ),
    "coverage": _of_audit("coverage", "concat_ws(' ', check_name, subject)", "check_name"),
    "validation_results": _of_audit(
        "validation_results", "suite || '[' || position || ']'", "suite"
    ),
}

# A database that was just rebuilt has none of their rows until its tickets are first updated.
FILLED_WITH_TICKETS = ("findings", "tickets", "ticket_events")
