"""Runs at the paper's own scale, or its released outputs, are too far from a printed number."""

import math
from collections.abc import Iterator, Mapping

from quality import wording
from quality.causes import Cause
from quality.checks.base import Check, Flagged, Idle, Passed, Result, Skipped, Subject, read_sql
from quality.wording import joined
from warehouse.reader import Reader, Row

_REDUCED = Cause(
    "A number was rerun only at reduced scale, which says nothing about the paper's number.",
    "To test the number itself, write a study with `scale: full`, or import such runs.",
    priority="low",
)
_NOT_COMPARABLE = Cause(
    "A number's runs were measured in another way than the paper's, or may have been.",
    "Make the study's dataset, split, scoring and unit those of the cell.",
)
_INCONCLUSIVE = Cause(
    "A study's runs so far do not settle whether a reported number is reproduced.",
    "Run more seeds with `remeasure nightly`. A metric also needs a `margin` in vocabulary.yaml "
    "before anything counts as reproduced.",
)


def run(reader: Reader) -> Iterator[Result]:
    sources = {
        (it["study_id"], it["cell_id"]): it for it in reader.rows(read_sql(__file__, "sources"))
    }
    for cell in reader.rows(read_sql(__file__, "cells")):
        yield judge(cell, sources)


def judge(cell: Row, sources: Mapping[tuple[str, str], Row]) -> Result:
    cell_id, reruns, released = cell["cell_id"], cell["reruns"], cell["released"]
    claim = None if cell["table_id"] is not None else cell_id
    subject = Subject(cell_id, cell["paper_id"], cell["location"], claim)
    # A failed rerun is reported first, but a good one does not excuse a released output.
    if reruns["verdict"] == "not_reproduced":
        failed, rescored, remark = reruns, cell["scale"] == "rescored", _about_released(released)
    elif released and released["verdict"] == "not_reproduced":
        failed, rescored, remark = released, True, _about_reruns(reruns)
    elif reruns["verdict"] == "reproduced":
        return Passed(subject)
    elif reruns["verdict"] == "inconclusive":
        return Skipped(subject, _INCONCLUSIVE, reruns["reason"])
    else:
        cause = _REDUCED if cell["scale"] == "reduced" else _NOT_COMPARABLE
        return Skipped(subject, cause, reruns["reason"])

    study_id, found = failed["study_id"], _shown(failed["measured"], cell["rounding_tolerance"])
    source = sources.get((study_id, cell_id), {})
    place = joined(", ", f'"{cell["row_label"]}"', cell["column_label"])
    path = source.get("output_path")
    if rescored and not path:
        outcome = "an evaluation of its release gives"
        explanation = (
            f"An evaluation of what was released gives {found} in study {study_id}. "
            f"{failed['reason']}\n\nThe release may not be the model behind the printed number, "
            "the data or the scoring may differ from the paper's, or the number may have been "
            "copied wrongly."
        )
    elif rescored:
        outcome = "its released output scores"
        explanation = (
            f"The file {path} scores {found} in study "
            f"{study_id}, which rounding cannot explain.\n\nThat file may be a rerun and not the "
            "output behind the printed number, the references or the scoring may differ from the "
            "paper's, or the number may have been copied wrongly."
        )
    else:
        outcome = "reruns give"
        explanation = (
            f"Study {study_id} gives {found} at full scale. {failed['reason']}\n\nThe runs may "
            "differ from the paper's in a setting, in data or in scoring that neither file "
            "records, or the number may have been copied wrongly."
        )
    printed = f"{cell['printed']} {cell['metric']}"
    return Flagged(
        subject,
        title=f"{place} is printed as {printed}, but {outcome} {found}",
        message=joined(
            " ",
            f"{cell['paper_id']} prints {printed} for {place} ({cell['location']}).",
            explanation,
            remark,
            cell["quoted_paper"] and f"The paper quotes this number from {cell['quoted_paper']}.",
        )
        + " The printed figure is second-hand: check it in the paper." * cell["second_hand"],
        repair=f"Compare the paper file and study {study_id} with the paper, and correct whichever "
        "errs. If both are faithful, accept this ticket, and give both numbers where the record "
        "states one.",
        evidence=cell["printed"],
        cells=[cell_id],
        rests_on=sorted({source["study_file"], *(source["run_files"] or ())}) if source else [],
    )


def _about_released(released: Row | None) -> str | None:
    if released and released["verdict"] == "reproduced":
        return f"Its released output reproduces it, in study {released['study_id']}."
    if released and released["verdict"] == "not_reproduced":
        return f"Study {released['study_id']} does not reproduce it either. {released['reason']}"
    return None


def _about_reruns(reruns: Row) -> str | None:
    if reruns["verdict"] == "reproduced":
        return f"Reruns in study {reruns['study_id']} reproduce the printed number."
    return None


def _shown(measured: float | None, rounding_tolerance: float | None) -> str:
    """With as many decimals as the paper has, and at least two."""
    if measured is None:
        return "a failure to train"
    if abs(measured) >= wording.LONGEST_IN_FULL:
        return wording.show(measured)
    decimals = round(-math.log10(rounding_tolerance) - math.log10(2)) if rounding_tolerance else 0
    return f"{measured:.{max(2, decimals)}f}"


CHECK = Check(
    name="not_reproduced",
    idle=Idle(
        unless="from internal.cell_verdicts",
        reason="No study has measured a reported number. Write one under studies/, and run "
        "`remeasure nightly`.",
    ),
    run=run,
)
