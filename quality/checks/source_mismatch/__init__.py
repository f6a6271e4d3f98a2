"""A quoted number differs from the one in the table that it comes from. One finding is one row."""

from collections.abc import Iterator

from quality.checks.base import Check, Idle, Result
from quality.checks.source_mismatch.cited_rows import check_cited_rows
from quality.checks.source_mismatch.typed_quotes import check_typed_quotes
from quality.checks.source_mismatch.versions import check_versions, find_versions
from warehouse.reader import Reader


def run(reader: Reader) -> Iterator[Result]:
    yield from check_typed_quotes(reader)
    versions = find_versions(reader)
    yield from check_cited_rows(reader, versions)
    yield from check_versions(reader, versions)


CHECK = Check(
    name="source_mismatch",
    idle=Idle(
        "No row `quotes` another, or shares its numbers with a loaded paper that it "
        "cites. Add the papers that your papers cite."
    ),
    run=run,
    reads_record=False,
    unaided=True,
)
