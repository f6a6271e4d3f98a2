"""Creates the schema: the internal tables from their row classes, then the views."""

import hashlib
import re
from functools import cache
from importlib import import_module
from pathlib import Path

from duckdb import CatalogException, DuckDBPyConnection

from warehouse.errors import WarehouseError
from warehouse.reader import Reader

ROWS = Path(__file__).with_name("rows")
VIEWS = Path(__file__).with_name("views")
_INTERNAL_VIEWS = Path(__file__).with_name("internal_views.sql")

# A view's file starts with the view's comment, and ends each output column with that column's.
_COLUMN_COMMENT = re.compile(r"\S  -- (.+)$", re.MULTILINE)
# Raised only by a release whose database an earlier one must not discard. Up to 8 it counted
# migrations, and those releases also look for it in `internal.migrations` and refuse a higher one.
GENERATION = 9


@cache
def fingerprint() -> str:
    """A hash of the schema, stored as the state `views`. A database with another is rebuilt."""
    files = [*sorted(ROWS.glob("*.py")), _INTERNAL_VIEWS, *sorted(VIEWS.glob("*.sql"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def is_current(reader: Reader) -> bool:
    """Whether the database has this release's schema."""
    try:
        return reader.state("views") == fingerprint()
    except CatalogException:
        return False


def refuse_newer_release(reader: Reader) -> None:
    """Raise WarehouseError if the database may hold what this release cannot carry over."""
    if "migrations" in reader.internal_tables() and reader.values(
        f"from internal.migrations where version > {GENERATION}"
    ):
        raise WarehouseError("A newer remeasure wrote this warehouse. Upgrade remeasure to use it.")


def create(connection: DuckDBPyConnection, state: dict[str, str]) -> None:
    """Create the tables and views in an empty database, with these rows in `internal.state`."""
    create_internal(connection)
    _create_views(connection)
    connection.execute(f"create table internal.migrations as select {GENERATION} as version")
    for name, value in (state | {"views": fingerprint()}).items():
        connection.execute("insert into internal.state values (?, ?)", [name, value])


def create_internal(connection: DuckDBPyConnection) -> None:
    """Create the tables and the internal views, which are all that the checks read."""
    from warehouse.rows.base import TABLES

    for path in ROWS.glob("[!_]*.py"):
        import_module(f"warehouse.rows.{path.stem}")
    connection.execute("create schema internal")
    for name, row in sorted(TABLES.items()):
        columns = ", ".join(
            f'"{it.name}" {it.sql_type}{"" if it.nullable else " not null"}' for it in row.COLUMNS
        )
        connection.execute(f"create table internal.{name} ({columns})")
    connection.execute(_INTERNAL_VIEWS.read_text(encoding="utf-8"))


def _create_views(connection: DuckDBPyConnection) -> None:
    for path in sorted(VIEWS.glob("*.sql")):
        name, query = path.stem, path.read_text(encoding="utf-8")
        connection.execute(f"create or replace view main.{name} as\n{query}")
        grain = query.partition("\n")[0].removeprefix("-- ")
        connection.execute(f"comment on view main.{name} is {literal(grain)}")
        columns = connection.sql(f"from main.{name}").columns
        for column, comment in zip(columns, _COLUMN_COMMENT.findall(query), strict=True):
            connection.execute(f'comment on column main.{name}."{column}" is {literal(comment)}')


def literal(text: str) -> str:
    """Quote text for the statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"
