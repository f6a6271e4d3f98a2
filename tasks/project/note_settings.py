"""The [notes] table of remeasure.toml."""

from pydantic import Field

from tasks.project.validation import Schema, Text, Texts


class NoteSettings(Schema):
    """Which notes are read, and where their papers come from."""

    exclude: Texts = []
    """Folders and files of the record that are not read, as names or patterns."""
    papers_folder: Text | None = None
    """Where `add --record` and each night look for a note's paper first."""
    fetch_papers: bool = False
    """Whether a night may get notes' papers from arXiv."""
    papers_per_night: int = Field(200, ge=1)
    """The most that a night downloads, since training waits meanwhile."""
