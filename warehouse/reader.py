"""Reads rows from an open database."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl
    from duckdb import DuckDBPyConnection

Row = dict[str, Any]

# No connection of ours ever downloads an extension.
OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
COMPLETE = "complete"


class Reader:
    """Runs queries on an open database, and returns their rows as Python values."""

    def __init__(self, connection: "DuckDBPyConnection") -> None:
        self.connection = connection

    def rows(self, query: str, *parameters: object) -> list[Row]:
        cursor = self.connection.execute(query, parameters)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, values, strict=True)) for values in cursor.fetchall()]

    def values(self, query: str, *parameters: object) -> list[Any]:
        """The first column of a query."""
        return [row[0] for row in self.connection.execute(query, parameters).fetchall()]

    def grouped(self, key: str, query: str, *parameters: object) -> dict[Any, list[Row]]:
        """A query's rows, in order, by their value in the column `key`."""
        groups: dict[Any, list[Row]] = {}
        for row in self.rows(query, *parameters):
            groups.setdefault(row[key], []).append(row)
        return groups

    def polars(self, query: str) -> "pl.DataFrame":
        frame: pl.DataFrame = self.connection.sql(query).pl()
        return frame

    def internal_tables(self) -> dict[str, set[str]]:
        """The column names of each internal table, whichever release made the database."""
        columns = self.connection.execute(
            "select table_name, list(column_name) from duckdb_columns()"
            " where schema_name = 'internal' and database_name = current_database() group by all"
        )
        return {table: set(names) for table, names in columns.fetchall()}

    def state(self, name: str) -> str | None:
        # With no parameter, since binding one makes DuckDB import pandas, and `sql` must be quick.
        stored: dict[str, str] = dict(self.connection.execute("from internal.state").fetchall())
        return stored.get(name)

    def is_complete(self) -> bool:
        """Whether the files, findings and tickets have all been loaded since the last rebuild."""
        return self.state(COMPLETE) is not None


def naive_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
