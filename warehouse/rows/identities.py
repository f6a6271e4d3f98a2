"""What a note and a paper each say of the paper's identity, by which the two are linked."""

from warehouse.rows.base import FileRow, table


@table("titles")
class TitleRow(FileRow):
    """A title that a note or a paper file gives, with the keys by which it is compared."""

    role: str
    """For a note, `field` is its `title`, and `other` its heading, an alias or its file's name.
    For a paper, `given` is in its paper file, `printed` in its source, and `version` is that of
    another version on arXiv."""
    title: str
    keys: list[str]
    """Of the whole title, with and without what it has in brackets."""
    part_keys: list[str]
    """Of each run of its parts, which colons and dashes divide."""
    beginning_keys: list[str]
    """Of its first three words, its first four, and so on."""
    near_keys: list[str]
    """Of the title with one of its inner words left out."""
    stems: list[str]
    """Of its words, apart from those that most titles have."""
    distinctive: bool
    """Whether another paper is unlikely to have this title."""
    unmistakable: bool
    """Whether another paper's title is unlikely even to start so."""


@table("note_identities")
class NoteIdentityRow(FileRow):
    """A document of the record that is not a journal entry."""

    kind: str
    """`note`, if it may be a paper's own note; `reading`, if it names such a note as its `paper`;
    or `practice`, if it rests on a `source`."""
    doi: str | None
    """Bare and in lower case."""
    arxiv_is_well_formed: bool
    advice_keys: list[str]
    """For a practice, of its title as it stands, and then with compound names shortened."""
    fields: dict[str, str]
    """The front matter's name for each of `title`, `author`, `arxiv`, `published` and `year`."""
    lines: dict[str, str]
    """The line of each, which may be in the body."""


@table("paper_metadata")
class PaperMetadataRow(FileRow):
    """A paper file, with what its source prints."""

    origin: str
    """Of the paper file's title, authors and dates: `arxiv`, `document`, `bibliography`, `typed`
    or `second_hand`."""
    arxiv: str | None
    arxiv_is_sure: bool
    """False for an id that only a file's name or a bibliography gave."""
    doi: str | None
    citekey: str | None
    first_author: str | None
    author_witness: str
    """`arxiv` or `printed` if the paper itself gives that name, `typed` if a person did, and
    `copied` if it may come from a note or from the note's own source."""
    first_author_keys: list[str]
    """The parts of the family name of whoever is first in any version."""
    byline_keys: list[str]
    """The parts of all the names that the source prints."""
    authors: list[str]
    """From arXiv. Empty where the list is too long to keep."""
    version_dates: list[str]
    has_every_version: bool
    """Whether the title, first author and date of each version on arXiv are known."""
    venue: str | None
