"""What is needed to find one result in two tables: lines' names, and the works that they cite."""

from warehouse.rows.base import FileRow, table


@table("table_lines")
class TableLineRow(FileRow):
    """A row or a column of a paper's table."""

    table_id: str
    axis: str
    """`row` or `column`."""
    label: str
    name_key: str
    """Equal for two spellings of its name, whatever their citations and footnote marks."""
    last_key: str
    """The same, without the headings of its groups."""
    words: list[str]
    marks: list[str]
    cites: list[str]
    """The keys of the references that it cites."""
    taken_from: list[str]
    """Those from which a caption, a footnote or the text says that it was taken."""


@table("table_settings")
class TableSettingsRow(FileRow):
    """A paper's table, and what its caption says of how it was measured."""

    table_id: str
    name: str
    """As the document numbers it."""
    settings: dict[str, str]


@table("paper_identities")
class PaperIdentityRow(FileRow):
    """What a reference to a paper, or another version of it, is recognized by."""

    paper_id: str
    arxiv: str | None
    title_key: str | None
    shortened_title_keys: list[str]
    """Of its title with one word left out, as another version may have it."""
    author_key: str | None
    year: int | None
    system_words: list[str]
    """Of the system that its title names, if any."""


@table("paper_references")
class PaperReferenceRow(FileRow):
    """An entry of a paper's bibliography, or a link to arXiv in one of its tables."""

    key: str
    arxiv: str | None
    title_key: str | None = None
    author_key: str | None = None
    year: int | None = None
    text_key: str | None = None
    """Of the whole entry, in which a title can be found where it was not parsed."""
