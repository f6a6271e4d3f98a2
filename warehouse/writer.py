"""The one writer. Every change to the private database goes through `writing`."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from operator import attrgetter
from typing import Any, TypeVar

import duckdb
import polars as pl
from filelock import FileLock

from warehouse import schema, snapshots
from warehouse.carry_over import carry_over
from warehouse.errors import WarehouseError, detect_full_disk
from warehouse.files import WarehouseFiles, write_ahead_log
from warehouse.links import remove_stray_links
from warehouse.reader import COMPLETE, OFFLINE, Reader
from warehouse.rows.base import TableRow

_POLARS_TYPES: dict[str, Any] = {
    "BIGINT": pl.Int64,
    "BOOLEAN": pl.Boolean,
    "DATE": pl.Date,
    "DOUBLE": pl.Float64,
    "DOUBLE[]": pl.List(pl.Float64),
    "INTEGER": pl.Int64,
    "TIMESTAMP": pl.Datetime,
    "VARCHAR": pl.String,
    "VARCHAR[]": pl.List(pl.String),
}
_DAMAGE = (duckdb.IOException, duckdb.FatalException, duckdb.SerializationException)

R = TypeVar("R", bound=TableRow)


def frame_of(kind: type[R], rows: Sequence[R]) -> pl.DataFrame:
    """Maps, structs and JSON become JSON text, which `Writer.insert` casts back."""
    columns = []
    for column in kind.COLUMNS:
        values = list(map(attrgetter(column.name), rows))
        if not (polars_type := _POLARS_TYPES.get(column.sql_type.upper())):
            # Many rows share one map, which is then encoded once.
            distinct = {id(value): value for value in values if value is not None}
            encoded = {key: json.dumps(value) for key, value in distinct.items()}
            values = [encoded.get(id(value)) for value in values]
        columns.append(pl.Series(column.name, values, polars_type or pl.String, strict=True))
    return pl.DataFrame(columns)


class Writer(Reader):
    """Changes the private database and publishes its snapshots, under the writer's lock."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, files: WarehouseFiles) -> None:
        super().__init__(connection)
        self._files = files
        self._column_types: dict[str, dict[str, str]] = {}
        for table, column, kind in connection.execute(
            "select table_name, column_name, data_type from duckdb_columns()"
            " semi join duckdb_tables() using (table_oid)"
            " where schema_name = 'internal' order by column_index"
        ).fetchall():
            self._column_types.setdefault(table, {})[column] = kind

    def transaction(self) -> AbstractContextManager[None]:
        return _transaction(self.connection)

    def add_rows(self, kind: type[R], rows: Sequence[R]) -> None:
        self.insert(kind.TABLE, frame_of(kind, rows))

    def replace_rows(self, kind: type[R], rows: Sequence[R]) -> None:
        self.connection.execute(f"delete from internal.{kind.TABLE}")
        self.add_rows(kind, rows)

    def insert(self, table: str, frame: pl.DataFrame) -> None:
        if frame.is_empty():
            return
        casts = ", ".join(
            f'"{name}"' if kind in _POLARS_TYPES else f'"{name}"::json::{kind}'
            for name, kind in self._column_types[table].items()
        )
        self.connection.register("incoming", frame)
        self.connection.execute(f"insert into internal.{table} select {casts} from incoming")
        self.connection.unregister("incoming")

    def forget_sources(self, source_ids: Collection[str], only_in: str | None = None) -> None:
        """Delete the rows that came from these files, in every table or in one."""
        if not source_ids:
            return
        self.connection.register("forgotten", pl.DataFrame({"source_id": list(source_ids)}))
        for table, columns in self._column_types.items():
            if "source_id" in columns and only_in in (None, table):
                self.connection.execute(
                    f"delete from internal.{table} where source_id in (from forgotten)"
                )
        self.connection.unregister("forgotten")

    def set_state(self, name: str, value: str) -> None:
        self.connection.execute("delete from internal.state where name = ?", [name])
        self.connection.execute("insert into internal.state values (?, ?)", [name, value])

    def mark_complete(self) -> None:
        """Record that the files, findings and tickets have all been loaded since the rebuild."""
        self.set_state(COMPLETE, "yes")

    def publish(self) -> None:
        snapshots.publish(self.connection, self._files)

    def publish_tickets(self) -> None:
        """Update only the tickets in the snapshots, which is quicker while a person waits."""
        if not snapshots.publish_tickets(self.connection, self._files) and self.is_complete():
            self.publish()

    def publish_if_outdated(self) -> None:
        """Publish if `sources`, `state` or a snapshot's file has changed since the last time."""
        if not self.is_complete():
            # A database that was just rebuilt would replace full snapshots with empty ones.
            return
        contents = self.values(
            "select hash(list(sources order by source_id)) from internal.sources union all"
            " select hash(list(state order by name)) from internal.state where name <> 'published'"
        )
        if self.state("published") != str([contents, snapshots.stamp(self._files)]):
            self.publish()
            self.set_state("published", str([contents, snapshots.stamp(self._files)]))


@contextmanager
def _transaction(connection: duckdb.DuckDBPyConnection) -> Iterator[None]:
    connection.begin()
    try:
        yield
    except BaseException:
        connection.rollback()
        raise
    connection.commit()


def _connect(files: WarehouseFiles) -> duckdb.DuckDBPyConnection:
    """Open the private database, after replacing one that is missing or has another schema."""
    if files.private.exists():
        try:
            with ExitStack() as stack:
                connection = stack.enter_context(duckdb.connect(files.private, config=OFFLINE))
                if schema.is_current(Reader(connection)):
                    stack.pop_all()
                    return connection
                state = carry_over(files, Reader(connection))
        except _DAMAGE:
            # The user is told to delete it, and may delete the snapshot beside it too.
            carry_over(files, None)
            raise
    else:
        state = carry_over(files, None)
    _create(files, state)
    return duckdb.connect(files.private, config=OFFLINE)


def _create(files: WarehouseFiles, state: dict[str, str]) -> None:
    """Build an empty database under another name, so that a crash leaves the old one whole."""
    new = files.private.with_name("new.duckdb")

    def remove_leftovers() -> None:
        for leftover in (new, write_ahead_log(new)):
            leftover.unlink(missing_ok=True)

    remove_leftovers()
    try:
        with duckdb.connect(new, config=OFFLINE) as connection:
            with _transaction(connection):
                schema.create(connection, state)
            # Closing also writes the log into the file, but hides a failure to do so.
            connection.execute("checkpoint")
        write_ahead_log(files.private).unlink(missing_ok=True)
        new.replace(files.private)
    finally:
        remove_leftovers()


def _confine(connection: duckdb.DuckDBPyConnection, files: WarehouseFiles) -> None:
    """Block file access: a project's own checks run here, and may have come with a clone."""
    connection.execute(f"set allowed_directories = [{schema.literal(str(files.staging))}]")
    connection.execute("set enable_external_access = false")


@contextmanager
def in_memory(files: WarehouseFiles) -> Iterator[Writer]:
    """An empty database that is gone afterwards. Nothing is written to `files` unless published."""
    with duckdb.connect(config=OFFLINE | {"temp_directory": str(files.staging)}) as connection:
        connection.execute("set enable_progress_bar = false")
        schema.create_internal(connection)
        yield Writer(connection, files)


@contextmanager
def writing(files: WarehouseFiles) -> Iterator[Writer]:
    """Wait for the writer's lock, then open the private database, rebuilding it if need be."""
    try:
        with detect_full_disk(files.home.parent, OSError):
            remove_stray_links(files)
            files.home.mkdir(exist_ok=True)
            with FileLock(files.lock), _connect(files) as connection:
                connection.execute("set enable_progress_bar = false")
                _confine(connection, files)
                yield Writer(connection, files)
    except _DAMAGE as error:
        raise WarehouseError(
            f"The warehouse cannot be written: {error}\n"
            f"If {files.private} is damaged, delete it. No result or decision is lost."
        ) from error
