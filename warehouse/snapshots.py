"""Publishes read-only copies of the private database, and queries them.

DuckDB lets a file have readers or a writer, never both. So readers get files that the writer
only ever replaces whole.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from warehouse.errors import QueryError, WarehouseError
from warehouse.files import WarehouseFiles, unlinked, write_ahead_log
from warehouse.reader import OFFLINE, Reader
from warehouse.schema import literal

# Analysts' notebooks often have an older DuckDB than ours.
STORAGE_VERSION = "v1.4.0"
# Each near-empty table takes whole blocks, so small blocks keep a small snapshot small. Large ones
# are written three times as fast.
_SMALL_BLOCK, _LARGE_BLOCK = 2**14, 2**18
_MOST_ROWS_IN_SMALL_BLOCKS = 100_000

_RESTRICT = "use snapshot; set enable_external_access = false; set lock_configuration = true"
_REPLACE_TICKETS = """
    delete from publishing.internal.tickets;
    insert into publishing.internal.tickets by name from internal.tickets;
    delete from publishing.internal.ticket_events;
    insert into publishing.internal.ticket_events by name from internal.ticket_events;
    delete from publishing.internal.state where name = 'journal';
    insert into publishing.internal.state from internal.state where name = 'journal';
"""
_HAS_ENV = "select 1 from internal.studies where trainer->>'env' is not null"
# In one transaction, so that the values never reach the file, not even a block that is then freed.
_COPY_WITHOUT_ENV = """
    begin;
    copy from database ours to theirs;
    update theirs.internal.studies set trainer = json_merge_patch(trainer, '{"env": null}');
    commit;
    detach theirs;
"""


def publish(connection: duckdb.DuckDBPyConnection, files: WarehouseFiles) -> None:
    """Replace both snapshots. The caller holds the writer's lock."""
    with _staged(connection, files) as staged:
        connection.execute(
            f"attach {literal(str(staged))} as publishing {_file_format(connection)}"
        )
        connection.execute(f"copy from database {files.private.stem} to publishing")
        connection.execute("detach publishing")


def _file_format(connection: duckdb.DuckDBPyConnection) -> str:
    """For a copy of the one database with tables that is attached."""
    (rows,) = Reader(connection).values("select sum(estimated_size) from duckdb_tables()")
    block = _SMALL_BLOCK if rows <= _MOST_ROWS_IN_SMALL_BLOCKS else _LARGE_BLOCK
    return f"(storage_version '{STORAGE_VERSION}', block_size {block})"


def publish_tickets(connection: duckdb.DuckDBPyConnection, files: WarehouseFiles) -> bool:
    """Replace the tickets in both snapshots. Return False if that takes a full `publish`."""
    try:
        with _staged(connection, files) as staged:
            shutil.copyfile(files.own_snapshot, staged)
            connection.execute(f"attach {literal(str(staged))} as publishing")
            try:
                connection.execute(_REPLACE_TICKETS)
            finally:
                connection.execute("detach publishing")
    except (FileNotFoundError, duckdb.Error):
        # The last snapshot is gone or damaged, or its tables have another shape.
        return False
    return True


@contextmanager
def _staged(connection: duckdb.DuckDBPyConnection, files: WarehouseFiles) -> Iterator[Path]:
    """A file to write, which then takes the place of both snapshots."""
    ours = files.staging / "snapshot.duckdb"
    theirs = files.analysts_snapshot.with_name(f".{files.analysts_snapshot.name}.tmp")
    unlinked(files.staging).mkdir(exist_ok=True)

    def clear() -> None:
        for leftover in (*files.staging.iterdir(), theirs):
            leftover.unlink(missing_ok=True)

    clear()
    try:
        yield ours
        has_env = connection.execute(_HAS_ENV).fetchall()
        shutil.copyfile(_without_env(ours) if has_env else ours, theirs)
        # An analyst who wrote to the old snapshot may have left a log that does not fit the new.
        write_ahead_log(files.analysts_snapshot).unlink(missing_ok=True)
        theirs.replace(files.analysts_snapshot)
        ours.replace(files.own_snapshot)
    finally:
        # Half a snapshot would keep a full disk full.
        clear()


def _without_env(snapshot: Path) -> Path:
    """A copy for analysts, who pass it on. A trainer's `env` may hold a token."""
    copy = snapshot.with_name("shared.duckdb")
    with duckdb.connect(config=OFFLINE) as connection:
        connection.execute(f"attach {literal(str(snapshot))} as ours (read_only)")
        connection.execute(f"attach {literal(str(copy))} as theirs {_file_format(connection)}")
        connection.execute(_COPY_WITHOUT_ENV)
    return copy


def stamp(files: WarehouseFiles) -> list[int | None]:
    """Changes when anybody replaces, writes to or deletes a snapshot."""
    theirs = files.analysts_snapshot
    paths = (files.own_snapshot, theirs, write_ahead_log(theirs))
    return [path.stat().st_mtime_ns if path.exists() else None for path in paths]


@contextmanager
def reading(files: WarehouseFiles, **settings: str) -> Iterator[Reader]:
    """Open the product's own snapshot. Queries can neither write nor reach other files."""
    path = str(files.own_snapshot)
    config = {**OFFLINE, "temp_directory": f"{path}.tmp", **settings}
    # Connecting to the file itself gives the old snapshot while any thread still has that open.
    with duckdb.connect(config=config) as connection:
        try:
            connection.execute(f"attach {literal(path)} as snapshot (read_only); {_RESTRICT}")
        except duckdb.Error as error:
            raise WarehouseError(
                f"The snapshot cannot be read: {error}\nRun `remeasure check` to publish a new one."
            ) from error
        yield Reader(connection)


@contextmanager
def sharing(reader: Reader) -> Iterator[Reader]:
    """A reader of the same snapshot, for another thread."""
    with reader.connection.cursor() as connection:
        yield Reader(connection.execute("use snapshot"))


def only_statement(reader: Reader, query: str) -> duckdb.Statement:
    """The one statement in a user's text. Raises QueryError if it has none, or several."""
    statements = reader.connection.extract_statements(query)
    if len(statements) != 1:
        raise QueryError('Give exactly one query, such as "from claim_verdicts".')
    return statements[0]


def run_query(reader: Reader, query: str) -> tuple[list[str], list[tuple[Any, ...]]]:
    """A user's query, as column names and rows. Raises QueryError."""
    try:
        only_statement(reader, query)
        cursor = reader.connection.execute(query)
        return [column[0] for column in cursor.description], cursor.fetchall()
    except duckdb.Error as error:
        raise QueryError(str(error)) from error
