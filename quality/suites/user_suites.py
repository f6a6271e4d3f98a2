"""Validates a project's own suite on its view, if either has changed since the last time."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version

import polars as pl

from quality.errors import SuiteError
from quality.suites.results import JsonObject, store_error, store_validation
from quality.suites.time_limit import call_with_time_limit
from quality.suites.views import FILLED_WITH_TICKETS, VIEWS, ViewRows
from warehouse.reader import Reader
from warehouse.writer import Writer

MAX_SECONDS = 60
MAX_ROWS = 2_000_000

ABOUT_WHICH_COLUMNS_EXIST = (
    "expect_column_to_exist",
    "expect_table_column_count_to_be_between",
    "expect_table_column_count_to_equal",
    "expect_table_columns_to_match_ordered_list",
    "expect_table_columns_to_match_set",
)
_SUITES = """
    select suite, source_id, fingerprint
    from internal.user_checks join internal.sources using (source_id)
    -- One that fails to load keeps its row, even if that is because a query has taken its name.
    where suite is not null
        and check_name not in (select check_name from internal.user_checks where suite is null)
    order by check_name
"""


@dataclass(frozen=True)
class UserSuite:
    """A file of a project's expectations/ folder, as the loader left it."""

    definition: JsonObject
    file: str
    fingerprint: str
    """Changes with the file, and with remeasure's own rules."""

    @property
    def name(self) -> str:
        return str(self.definition["name"])

    @property
    def view(self) -> str:
        return str(self.definition["meta"]["view"])

    @property
    def view_rows(self) -> ViewRows:
        return VIEWS[self.view]

    def must_wait(self, reader: Reader) -> bool:
        """Whether its view is empty only because a rebuilt database has not loaded tickets yet."""
        return self.view in FILLED_WITH_TICKETS and not reader.is_complete()

    def is_outdated(self, reader: Reader) -> bool:
        stored = reader.values("select digest from internal.validations where suite = ?", self.name)
        return stored != [self._digest(reader)]

    def validate(self, writer: Writer) -> None:
        """Store its results, or why there are none. Does nothing if those stored still hold."""
        if self.must_wait(writer) or not self.is_outdated(writer):
            return
        digest = self._digest(writer)
        failed = partial(store_error, writer, self.definition, self.view)
        query = f"{self._query(writer, '_name')} limit {MAX_ROWS + 1}"
        # As timestamps, dates could not be compared with a bound that is a date.
        rows = writer.connection.sql(query).df(date_as_object=True)
        if len(rows) > MAX_ROWS:
            failed(f"Its view has more than {MAX_ROWS:,} rows. Write a check in SQL.", digest)
            return
        names = rows.pop("_name")

        from quality.suites import checkpoint

        run = partial(checkpoint.run_checkpoint, self.definition, self.view, rows)
        try:
            validation = call_with_time_limit(run, MAX_SECONDS)
        # A busy machine or a lack of memory may cause these two, so the next check tries again.
        except TimeoutError:
            failed(f"It ran for more than {MAX_SECONDS} seconds.", "unfinished")
        except ChildProcessError as error:
            failed(f"It did not finish: {error}.", "unfinished")
        except Exception as error:
            known = isinstance(error, SuiteError)
            failed(str(error) if known else f"Great Expectations raised {error!r}.", digest)
        else:
            store_validation(writer, validation, self.view, lambda at: list(names.iloc[at]), digest)

    def rows_at(
        self, reader: Reader, positions: Sequence[int], columns: Sequence[str]
    ) -> pl.DataFrame:
        """The rows at these positions of the validation, with their names, groups and places.

        `_values` has the values of `columns`, as text.
        """
        shown = ", ".join(map(_as_text, columns))
        fields = ("_name", "_group", "_paper", "_document", "_location", "_cell")
        query = self._query(reader, *fields, f"concat_ws(', ', {shown}) as _values")
        frame: pl.DataFrame = reader.connection.sql(query).select(*fields, "_values").pl()
        return frame[list(positions)]

    def _columns(self, reader: Reader) -> list[str]:
        """The columns that the suite may read. A change to any other is no reason to run it."""
        columns = reader.connection.sql(f"from main.{self.view}").columns
        expectations = self.definition["expectations"]
        if any(it["type"] in ABOUT_WHICH_COLUMNS_EXIST for it in expectations):
            return columns
        words = set(re.findall(r"\w+", json.dumps([it["kwargs"] for it in expectations])))
        # A frame with no column would have no rows to count.
        return [it for it in columns if it in words] or columns[:1]

    def _query(self, reader: Reader, *further: str) -> str:
        """The rows in a fixed order, so that a position means the same row each time."""
        columns = ", ".join(f'"{it}"' for it in self._columns(reader))
        return (
            f"select {', '.join(further)}, {columns} from ({self._described()})"
            f" order by _order, _group, _name, {columns}"
        )

    def _described(self) -> str:
        of = self.view_rows
        fields = ("name", "group", "paper", "document", "location", "cell")
        described = ", ".join(f"({getattr(of, it)})::varchar as _{it}" for it in fields)
        query = f"select *, {described}, {of.order} as _order from main.{self.view}"
        if of.check:
            suites = "select check_name from internal.user_checks where suite is not null"
            query += f" where {of.check} not in ({suites})"
        return query

    def _digest(self, reader: Reader) -> str:
        columns = ", ".join(f'"{it}"' for it in self._columns(reader))
        rows = reader.rows(
            f"select count(*), sum(md5_number_lower(row(_order, _group, _name, {columns})::varchar)"
            f"::hugeint) from ({self._described()})"
        )
        return hashlib.sha256(
            repr([self.fingerprint, version("great-expectations"), rows]).encode()
        ).hexdigest()


def _as_text(column: str) -> str:
    return f"""'{column} is ' || coalesce("{column}"::varchar, 'null')"""


def load_suites(reader: Reader) -> list[UserSuite]:
    return [
        UserSuite(json.loads(it["suite"]), it["source_id"], it["fingerprint"])
        for it in reader.rows(_SUITES)
    ]
