"""How the cells of extracted claims were measured, as far as the paper says."""

from warehouse.rows.base import FileRow, table


@table("inferred_protocols")
class InferredProtocolRow(FileRow):
    """A cell of an extracted claim, with the keys by which runs are matched to it."""

    cell_id: str
    dataset_id: str | None
    split_key: str | None
