"""Brings a database up to date: numbered migrations first, then the public views."""

import hashlib
import re
from pathlib import Path

from duckdb import DuckDBPyConnection

from warehouse.errors import WarehouseError
from warehouse.reader import Reader

MIGRATIONS = Path(__file__).with_name("migrations")
VIEWS = Path(__file__).with_name("views")

# A view's file starts with the view's comment, and ends each output column with that column's.
_COLUMN_COMMENT = re.compile(r"\S  -- (.+)$", re.MULTILINE)


def upgrade(connection: DuckDBPyConnection) -> None:
    """Apply what is missing. The caller holds the transaction."""
    connection.execute("create schema if not exists internal")
    connection.execute("create table if not exists internal.migrations (version integer not null)")
    applied = {version for (version,) in connection.execute("from internal.migrations").fetchall()}
    known = {int(path.name.partition("_")[0]): path for path in MIGRATIONS.glob("*.sql")}
    if applied - known.keys():
        raise WarehouseError("A newer remeasure wrote this warehouse. Upgrade remeasure to use it.")
    for version in sorted(known.keys() - applied):
        connection.execute(known[version].read_text(encoding="utf-8"))
        connection.execute("insert into internal.migrations values (?)", [version])
    _refresh_views(connection)


def fingerprint() -> str:
    """Stored as the state `views`. A snapshot with another one is an earlier release's."""
    migrations = sorted(path.name for path in MIGRATIONS.glob("*.sql"))
    return hashlib.sha256(repr((_views(), migrations)).encode()).hexdigest()


def _views() -> dict[str, str]:
    return {path.stem: path.read_text(encoding="utf-8") for path in sorted(VIEWS.glob("*.sql"))}


def _refresh_views(connection: DuckDBPyConnection) -> None:
    digest = fingerprint()
    if Reader(connection).state("views") == digest:
        return
    for name, query in _views().items():
        connection.execute(f"create or replace view main.{name} as\n{query}")
        grain = query.partition("\n")[0].removeprefix("-- ")
        connection.execute(f"comment on view main.{name} is {literal(grain)}")
        columns = connection.sql(f"from main.{name}").columns
        for column, comment in zip(columns, _COLUMN_COMMENT.findall(query), strict=True):
            connection.execute(f'comment on column main.{name}."{column}" is {literal(comment)}')
    connection.execute("delete from internal.state where name = 'views'")
    connection.execute("insert into internal.state values ('views', ?)", [digest])


def literal(text: str) -> str:
    """Quote text for the statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"
