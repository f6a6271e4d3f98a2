"""Finds the results of one system or one dataset, and arranges one page of them in sections."""

from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Literal

from remeasure.web.result_measurements import add_measurements
from remeasure.web.snapshot_cache import PageReader
from warehouse.reader import Reader, Row

Aspect = Literal["system", "dataset"]

_SPELLINGS = """
    with names as (from internal.names where aspect = $1)
    from names where name_id = (select name_id from names where name = $2)
"""
_LISTED = """
    create temporary table listed as
    with found as (from results where {aspect} in (select unnest($1::varchar[])))
    select found.*, {other} as other, coalesce(name_id, '=' || {other}) as other_id,
        row_number() over () as position,
        cell_id in (select cell_id from internal.cell_verdicts) as is_measured
    from found
    left join (
        from internal.names where aspect = '{other}' and name in (select {other} from found)
    ) on name = {other}
"""
_SUMMARY = """
    select count(*) as results, count(distinct paper_id) as papers,
        count(distinct other_id) as others, count(*) filter (is_measured) as measured,
        coalesce(list(distinct metric order by metric) filter (metric is not null), []) as metrics,
        coalesce(list(distinct shots order by shots) filter (shots is not null), []) as shots,
        list(distinct {aspect} order by {aspect}) as spellings, mode({aspect}) as usual
    from listed
"""
_FILTERED = """
    from listed
    where contains(lower(concat_ws(' ', other, paper_id, row_label, column_label)), lower($1))
        and ($2 = '' or metric = $2) and ($3 = '' or shots::varchar = $3)
"""
# A section holds the numbers that measure one thing: a dataset and a metric. What we have measured
# comes first, and then what most papers report. The rest goes into a last section, with no plot.
_PAGE = """
    with keyed as (
        select *, if({section_is_known}, [{section}], null) as measure from ({filtered})
    ),
    sections as (
        select measure, row_number() over (
            order by bool_or(is_measured) desc, count(distinct paper_id) desc, count(*) desc,
                measure
        ) as section
        from keyed where measure is not null
        group by measure having count(*) > 1 or bool_or(is_measured)
    ),
    others as (
        select measure, other_id, row_number() over (
            order by other_id is null, bool_or(is_measured) desc, count(distinct paper_id) desc,
                lower(min(other)), other_id
        ) as other_rank
        from keyed group by measure, other_id
    )
    select keyed.*, section
    from keyed
    left join sections using (measure)
    join others on (others.measure, others.other_id) is not distinct from
        (keyed.measure, keyed.other_id)
    order by section, if(section is null, 0, other_rank), other is null, lower(other), metric,
        shots, split, paper_id, position
    limit $4 offset $5
"""
_SECTION = {
    "system": {
        "section": "other_id, metric",
        "section_is_known": "other is not null and metric is not null",
    },
    "dataset": {"section": "metric", "section_is_known": "metric is not null"},
}
# One number cannot show whether it is a fraction or a small percentage, but its table can.
_LARGEST_IN_TABLE = """
    select paper_id, table_id, dataset, metric, max(abs(value)) as largest,
        any_value(maximum) as maximum
    from results left join internal.metrics using (metric)
    where paper_id in (select unnest($1::varchar[])) and dataset in (select unnest($2::varchar[]))
    group by all
"""
_TICKETS = """
    select cell_id, ticket_id, tickets.check_name, tickets.title
    from (select finding_key, len(cells) as size, unnest(cells) as cell_id from internal.findings)
    join internal.tickets using (finding_key)
    where status in ('open', 'accepted') and cell_id in (select unnest(?::varchar[]))
    group by all order by min(size), ticket_id
"""
_table_key = itemgetter("paper_id", "table_id", "dataset", "metric")


@dataclass(frozen=True)
class ResolvedName:
    """A system or a dataset, with every spelling of it in the project."""

    aspect: Aspect
    name_id: str | None
    """None for a name that only the second reader gave."""
    resolved: bool
    spellings: list[str]

    @property
    def other_aspect(self) -> Aspect:
        return "dataset" if self.aspect == "system" else "system"


def find_name(reader: Reader, aspect: Aspect, spelling: str) -> ResolvedName:
    if not (rows := reader.rows(_SPELLINGS, aspect, spelling)):
        return ResolvedName(aspect, None, False, [spelling])
    resolved = any(it["resolved"] for it in rows)
    return ResolvedName(aspect, rows[0]["name_id"], resolved, [it["name"] for it in rows])


@dataclass(frozen=True)
class Filters:
    """What a reader has narrowed a page to. An empty text leaves everything in."""

    q: str = ""
    metric: str = ""
    shots: str = ""

    def parameters(self) -> tuple[str, str, str]:
        return self.q.strip(), self.metric, self.shots


@dataclass(frozen=True)
class Section:
    """Rows of the `results` view, each with its `tickets` and `measurements`."""

    rows: list[Row]
    comparable: bool
    """Whether they are all of one dataset and one metric."""


class Listing:
    """The results of one name. They are read once, into a table that ends with the request."""

    def __init__(self, reader: PageReader, name: ResolvedName) -> None:
        self._reader, self._aspect = reader, name.aspect
        query = _LISTED.format(aspect=name.aspect, other=name.other_aspect)
        reader.connection.execute(query, [name.spellings])

    def summary(self) -> Row:
        return self._reader.rows(_SUMMARY.format(aspect=self._aspect))[0]

    def count(self, filters: Filters) -> int:
        count: int = self._reader.values(
            f"select count(*) from ({_FILTERED})", *filters.parameters()
        )[0]
        return count

    def sections(self, filters: Filters, limit: int, offset: int) -> list[Section]:
        query = _PAGE.format(filtered=_FILTERED, **_SECTION[self._aspect])
        if not (rows := self._reader.rows(query, *filters.parameters(), limit, offset)):
            return []
        papers, datasets = ([it[column] for it in rows] for column in ("paper_id", "dataset"))
        tables = {
            _table_key(it): it for it in self._reader.rows(_LARGEST_IN_TABLE, papers, datasets)
        }
        tickets = self._reader.grouped("cell_id", _TICKETS, [it["cell_id"] for it in rows])
        for row in rows:
            row["table"] = tables.get(_table_key(row))
            row["tickets"] = tickets.get(row["cell_id"], [])
        add_measurements(self._reader, rows)
        return [
            Section(list(its_rows), comparable=section is not None)
            for section, its_rows in groupby(rows, itemgetter("section"))
        ]
