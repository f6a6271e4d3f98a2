"""What a paper file says that overrules an inference, and the PDF that its pages come from."""

from warehouse.rows.base import BigInt, FileRow, table


@table("annotations")
class AnnotationRow(FileRow):
    """A key that a person typed for a table, or for one of its rows or columns.

    Only the keys are stored for which a check must know that a person gave them.
    """

    paper_id: str
    table_id: str
    row_label: str | None
    column_label: str | None
    """With neither label, it is about the whole table."""
    key: str
    value: str


@table("pdf_sources")
class PdfSourceRow(FileRow):
    """A paper's source that is a PDF, as it was when it was read."""

    name: str
    """Its path from the project's folder, as locations give it."""
    size: BigInt
    modified_ns: BigInt
