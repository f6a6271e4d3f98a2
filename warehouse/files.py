"""Where a project's three database files are."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class WarehouseFiles:
    home: Path
    """A folder that only the product touches."""
    analysts_snapshot: Path
    """Anybody may open this, even for writing, so the product never does."""

    @property
    def private(self) -> Path:
        return self.home / "private.duckdb"

    @property
    def own_snapshot(self) -> Path:
        return self.home / "snapshot.duckdb"

    @property
    def lock(self) -> Path:
        return self.home / "writer.lock"

    @property
    def staging(self) -> Path:
        """The folder in which the next snapshot is written."""
        return self.home / "publishing"


def write_ahead_log(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")
