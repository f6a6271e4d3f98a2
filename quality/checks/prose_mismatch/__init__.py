"""A paper's sentence gives a value, gain, range or ranking that its own table contradicts."""

from collections.abc import Iterator

from quality.checks.base import Check, Flagged, Idle, Result
from quality.checks.prose_mismatch.figures import check_figures
from quality.checks.prose_mismatch.rankings import check_rankings
from warehouse.reader import Reader


def run(reader: Reader) -> Iterator[Result]:
    yield from (figures := list(check_figures(reader)))
    # A sentence whose number is wrong gets no second finding for the ranking that follows from it.
    flagged = {
        it.discrepancy.sentence
        for it in figures
        if isinstance(it, Flagged) and it.discrepancy and it.severity != "info"
    }
    yield from check_rankings(reader, flagged)


CHECK = Check(
    name="prose_mismatch",
    idle=Idle(
        "No sentence of a paper was tied to the cells of its tables. Sentences are read "
        "only from a paper file's `source`."
    ),
    run=run,
    reads_record=False,
    unaided=True,
)
