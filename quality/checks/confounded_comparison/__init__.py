"""A result is credited to one change, and the two arms that it compares differ in more.

`typed` judges the claims of paper files, and `extracted` the sentences of papers and of notes.
"""

from collections.abc import Iterator, Sequence

from quality.checks.base import Check, Idle, Result
from quality.checks.confounded_comparison import extracted, typed
from warehouse.reader import Reader

_COMPARISONS = """
    from internal.claim_cells join internal.claims using (subject)
    where baseline_cell is not null
        and (method = 'person' or subject in (select subject from internal.credits))
"""


def run(reader: Reader, papers: Sequence[str] | None = None) -> Iterator[Result]:
    yield from typed.run(reader, papers)
    yield from extracted.run(reader, papers)


CHECK = Check(
    name="confounded_comparison",
    idle=Idle(
        unless=_COMPARISONS,
        reason="No claim compares two arms. To have one checked, type it under `claims` in a "
        "paper file.",
    ),
    run=run,
    reads_record=False,
    for_papers=run,
    unaided=True,
)
