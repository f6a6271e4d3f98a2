"""The wording of this check's findings."""

from collections.abc import Mapping

from quality.checks.base import Flagged, Subject
from warehouse.reader import Row


def wrong_figure(
    subject: Subject,
    what: str,
    stated: str,
    computed: str,
    operands: Row,
    facts: Mapping[str, object],
    origin: str | None = None,
) -> Flagged:
    """`operands` comes from `changes.described`. `origin` names a row that gives the figure."""
    if what == "average":
        other_reading = "on a weighted mean"
    elif stated.endswith("%"):
        other_reading = "on another base for the percentage"
    else:
        other_reading = "on a percentage and not a difference"
    if subject.claim is None:
        repair = (
            "Compare the row with the paper, and correct the paper file if it errs, in a cell or "
            "in the column's `derived`. If it does not, accept this ticket."
        )
    elif origin:
        repair = "Use the figure that follows from the cells, or say where this one comes from."
    else:
        repair = "Say what the cells show."
    return Flagged(
        subject,
        title=f"The stated {what} of {stated} does not follow from its cells",
        message=f"The {what} is stated as {stated}. Allowing for rounding, its cells "
        f"({operands['operands']}) give {computed}.{f' {origin}' if origin else ''}"
        + _innocent_explanations(other_reading, operands),
        repair=repair,
        evidence=f"{stated}|{operands['evidence']}",
        cells=operands["cells"] if subject.claim else [subject.id, *operands["cells"]],
        facts=facts,
    )


def wrong_outcome(subject: Subject, stated: str, computed: str, operands: Row) -> Flagged:
    return Flagged(
        subject,
        title=f"The cells do not show that {stated}",
        message=f"The claim is that {stated}. By its cells ({operands['operands']}), {computed}."
        + _innocent_explanations("on a figure", operands),
        repair="Say what the cells show.",
        evidence=f"{stated}|{operands['evidence']}",
        cells=operands["cells"],
    )


def _innocent_explanations(other_reading: str, operands: Row) -> str:
    second_hand = " The figures here are second-hand." if operands["second_hand"] else ""
    return (
        f"\n\nThe statement may rest on other rows or columns, {other_reading}, or on another "
        f"version of the paper, or a number may have been copied wrongly.{second_hand}"
    )
