"""A study measured a claimed effect, and its interval lies wholly on the other side of zero.

Unless the runs have the paper's scale and protocol, that says little about the paper, so the
finding is only `info` and opens no ticket.
"""

from collections.abc import Iterator, Sequence

from quality.causes import Cause
from quality.checks.base import Check, Flagged, Idle, Passed, Result, Skipped, Subject, read_sql
from quality.wording import joined
from warehouse.reader import Reader, Row

_UNDECIDED = Cause(
    "A study has too few runs so far to confirm or reverse a claimed effect.",
    "`remeasure status` lists the runs that wait, and `remeasure nightly` runs them. If none "
    "waits, raise the study's `seeds`.",
)


def run(reader: Reader) -> Iterator[Result]:
    verdicts, cells, files = (
        reader.grouped("subject", read_sql(__file__, name))
        for name in ("verdicts", "cells", "files")
    )
    for key, of_claim in verdicts.items():
        yield judge(of_claim, cells.get(key, ()), [it["file"] for it in files.get(key, ())])


def judge(verdicts: Sequence[Row], cells: Sequence[Row], files: Sequence[str]) -> Result:
    """`verdicts` are those of one claim, in the order of their studies' ids."""
    claim, subject = verdicts[0], Subject.of_claim(verdicts[0])
    reversals = [it for it in verdicts if it["verdict"] == "reversed"]
    reasons = "\n\n".join(
        f"Study {it['study_id']}, at {it['scale']} scale: {it['reason']}"
        for it in sorted(verdicts, key=lambda it: it["verdict"] != "reversed")
    )
    if not reversals:
        answered = any(it["verdict"] in ("same_direction", "negligible") for it in verdicts)
        return Passed(subject) if answered else Skipped(subject, _UNDECIDED, reasons)

    strongest = next((it for it in reversals if it["comparable"]), reversals[0])
    second_hand = any(cell["second_hand"] for cell in cells)
    return Flagged(
        subject,
        severity=None if strongest["comparable"] else "info",
        title=f"The claimed effect on {claim['metric']} is reversed in study "
        f"{strongest['study_id']}, at {strongest['scale']} scale",
        message=f"The claim at {claim['location']} goes one way, and the measured effect the other."
        f"\n\n{reasons}\n\n"
        "The runs may differ from the paper's in a setting that neither file records, the paper's "
        "own result may rest on one lucky seed, or its arms may be swapped in the paper file."
        + " The printed figures are second-hand."
        * second_hand,
        repair="Say that a rerun found the opposite, and at what scale.",
        evidence=joined("|", ", ".join(cell["printed"] for cell in cells) or None, claim["trend"]),
        cells=sorted({cell["cell_id"] for cell in cells}) or None,
        rests_on=sorted(files) or None,
    )


CHECK = Check(
    name="effect_reversed",
    idle=Idle(
        unless="from internal.claim_verdicts join internal.claims using (subject)"
        " where study_id is not null and kind <> 'value'",
        reason="No study tests a claimed effect. A file under studies/ says how to rerun one.",
    ),
    run=run,
)
