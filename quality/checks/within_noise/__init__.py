"""A claimed gain is under two standard errors of the gap between its arms.

A printed ± can be read in several ways. A claim is flagged only if its gain is within noise on the
narrowest reading, and passes only if it is clear of noise on the widest.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from quality.causes import UNUSABLE_CELLS, Cause
from quality.checks.base import Check, Flagged, Idle, Passed, Result, Skipped, Subject, read_sql
from quality.checks.extracted_claims import judged_claims
from quality.statistics.spreads import readings
from quality.wording import SECOND_HAND, joined, list_text
from warehouse.reader import Reader, Row

_MOST_OPERANDS_SHOWN = 8
_NO_SPREAD = Cause(
    "A claim's table gives no ±, so its gain cannot be told from noise.",
    "If the paper gives a spread elsewhere, type the table as a `grid` with cells such as 28.4 ± "
    "0.2. Otherwise a study can measure it.",
)
_PARTIAL_SPREAD = Cause(
    "Only some of a claim's cells have a ±, so its gain cannot be told from noise.",
    "If the paper gives the other spreads, type the table as a `grid` that has them.",
    priority="low",
)
_UNKNOWN_SPREAD = Cause(
    "Whether a claim's gain is noise depends on what the ± means.",
    "Give the table its `uncertainty_kind` and `runs`.",
)
_TOO_CLOSE = Cause(
    "Part or all of a claim's gain is too near the edge of the noise to call.",
    remedy=None,
)


@dataclass(frozen=True)
class Comparison:
    """The mean gap from baseline to treatment, over one or more columns."""

    pairs: Sequence[tuple[Row, Row]]
    """Each is a treatment cell and its baseline cell."""

    @property
    def is_numeric(self) -> bool:
        return all(
            None not in (it["value"], base["value"])
            and len({it["unit"], base["unit"]} - {None}) < 2
            for it, base in self.pairs
        )

    @property
    def gain(self) -> float:
        gaps: list[float] = [it["value"] - base["value"] for it, base in self.pairs]
        return abs(sum(gaps) / len(gaps))

    @property
    def rounding(self) -> float:
        each: list[float] = [
            it["rounding_tolerance"] + base["rounding_tolerance"] for it, base in self.pairs
        ]
        return sum(each) / len(each)

    def noise(self, widest: bool) -> float:
        """Two standard errors of the gain. A cell with no ± adds none."""
        variance = sum(
            _error(it, widest) ** 2 + _error(base, widest) ** 2 for it, base in self.pairs
        )
        return 2 * math.sqrt(variance) / len(self.pairs)


def _has_spread(cell: Row) -> bool:
    return None not in (cell["uncertainty"], cell["uncertainty_tolerance"])


def _error(cell: Row, widest: bool) -> float:
    if not _has_spread(cell):
        return 0
    least, most = readings(cell["uncertainty_kind"], cell["runs"])
    if widest:
        return float((cell["uncertainty"] + cell["uncertainty_tolerance"]) * most)
    return float(max((cell["uncertainty"] - cell["uncertainty_tolerance"]) * least, 0))


def run(reader: Reader, papers: Sequence[str] | None = None) -> Iterator[Result]:
    with judged_claims(reader, papers):
        by_claim = reader.grouped("subject", read_sql(__file__, "pairs"))
    for rows in by_claim.values():
        comparisons = [
            Comparison([(it["treatment"], it["baseline"]) for it in pairs])
            for _, pairs in groupby(rows, itemgetter("pair"))
        ]
        yield judge(rows[0], comparisons)


def judge(claim: Row, comparisons: Sequence[Comparison]) -> Result:
    subject = Subject.of_claim(claim)
    # To state a difference of zero is to claim no gain.
    if claim["stated"] is not None and float(claim["stated"]) == 0:
        return Passed(subject)
    if not all(it.is_numeric for it in comparisons):
        return Skipped(subject, UNUSABLE_CELLS)
    cells = [cell for it in comparisons for pair in it.pairs for cell in pair]
    spreads = [_has_spread(cell) for cell in cells]
    if not any(spreads):
        return Skipped(subject, _NO_SPREAD)
    if all(spreads) and all(it.gain > it.noise(widest=True) for it in comparisons):
        return Passed(subject)
    if all(it.gain + it.rounding < it.noise(widest=False) for it in comparisons):
        return _finding(claim, comparisons, cells)
    if not all(spreads):
        return Skipped(subject, _PARTIAL_SPREAD)
    if any(None in (cell["uncertainty_kind"], cell["runs"]) for cell in cells):
        return Skipped(subject, _UNKNOWN_SPREAD)
    return Skipped(subject, _TOO_CLOSE)


def _finding(claim: Row, comparisons: Sequence[Comparison], cells: Sequence[Row]) -> Flagged:
    largest = max(reversed(comparisons), key=lambda it: it.gain)
    gain, noise = _three_figures(largest.gain), _three_figures(largest.noise(widest=False))
    operands = [
        step
        for each in comparisons
        for step in sorted(f"{base['text']} → {it['text']}" for it, base in each.pairs)
    ]
    shown = ", ".join(operands[:_MOST_OPERANDS_SHOWN]) + ", …" * (
        len(operands) > _MOST_OPERANDS_SHOWN
    )
    meanings = sorted({_meaning(cell) for cell in cells if _has_spread(cell)})
    return Flagged(
        Subject.of_claim(claim),
        title=f"The arms differ by {'at most ' * (claim['kind'] == 'range')}"
        f"{joined(' ', gain, claim['metric'])}, which is within the reported noise",
        message=f"Its cells ({shown}) differ by {gain}. Their ± is {' or '.join(meanings)}, so two "
        f"standard errors of that gap are at least {noise}.\n\nThe runs may be paired, so that "
        "their gap varies less than they do, the paper may have a test of its own, or the paper "
        "file may give a wrong `runs` or `uncertainty_kind`, or none."
        + SECOND_HAND
        * any(cell["second_hand"] for cell in cells),
        repair="Say that the gap is within the reported spread, or measure it with more runs.",
        evidence=list_text([*operands, *meanings]),
        cells=sorted({cell["cell_id"] for cell in cells}),
    )


def _meaning(cell: Row) -> str:
    """What the cell's ± is taken to be."""
    kind: str = cell["uncertainty_kind"] or "a spread of unknown kind"
    if (cell["runs"] or 0) > 1:
        return f"{kind} over {cell['runs']} runs"
    if kind == "se":
        return kind
    return f"{kind} over an unknown number of runs, taken to be ten at the most"


def _three_figures(value: float) -> str:
    """Without trailing zeros, and never in scientific notation."""
    decimals = max(0, 2 - math.floor(math.log10(max(value, 1e-9))))
    return re.sub(r"(\.\d*[1-9])0+$|\.0+$", r"\1", f"{value:.{decimals}f}")


CHECK = Check(
    name="within_noise",
    idle=Idle(
        unless="from internal.claims where kind in ('difference', 'range')",
        reason="No claim states a difference or a range. To have one checked, type it under "
        "`claims` in a paper file.",
    ),
    run=run,
    reads_record=False,
    for_papers=run,
    unaided=True,
)
