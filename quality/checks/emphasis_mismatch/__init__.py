"""A bold or underlined cell breaks the rule that its paper states, or that its table follows.

A result is a table that has such a number. `layout` lists the ways to compare its cells, `fitting`
picks the one that explains the emphasis best, and `breaches` judges the exceptions.
"""

from collections.abc import Iterator, Mapping, Sequence

from quality.annotations import Annotations
from quality.causes import Cause
from quality.checks.base import (
    Check,
    Idle,
    Passed,
    Result,
    Skipped,
    Subject,
    chained,
    read_sql,
)
from quality.checks.emphasis_mismatch.breaches import Breach, find_breaches, is_followed
from quality.checks.emphasis_mismatch.findings import finding, quoted_rule
from quality.checks.emphasis_mismatch.fitting import Fit, Target, candidates
from quality.checks.emphasis_mismatch.layout import Layout
from warehouse.reader import Reader, Row

_STYLES = ("bold", "underline")
_NOT_A_RANK = Cause(
    "A table's bold or underlining marks something other than the best result.",
    remedy=None,
)
_NO_RANKING = Cause(
    "A table's bold or underlining follows no one ranking of its rows or columns, so a misplaced "
    "mark cannot be told.",
    "If you know what the style marks, say so with the table's `bold` or `underline`. Give rows "
    "that do not compete `reference: true`.",
    priority="low",
)


def run(reader: Reader) -> Iterator[Result]:
    cells = reader.grouped("table_key", chained(__file__, "tables", "cells"))
    annotations = Annotations(reader)
    for table in reader.rows(read_sql(__file__, "tables")):
        own, typed = (
            cells[table["table_key"]],
            annotations.of_table(table["paper_id"], table["table_id"]),
        )
        # What a person calls a reference is left out of comparisons, as a grey cell is.
        references = [
            it["cell_id"]
            for it in own
            if typed.of_cell(it["row_label"], it["column_label"]).get("reference") == "true"
        ]
        yield judge(table | {"greyed_cells": [*(table["greyed_cells"] or ()), *references]}, own)


def judge(table: Row, cells: Sequence[Row]) -> Result:
    paper_id = table["paper_id"]
    subject = Subject(f"{paper_id}/{table['table_id']}", paper_id, table["location"])
    rules = {it["style"]: it for it in table["rules"] or ()}
    used = [style for style in _STYLES if any(it[style] and it["status"] != "text" for it in cells)]
    ranking = [it for it in used if _marks(rules, it) != "other"]
    if used and not ranking:
        reason = f"Its emphasis does not mark a rank. {quoted_rule(rules[used[0]])}"
        return Skipped(subject, _NOT_A_RANK, reason)

    layouts = [Layout(table, cells, axis) for axis in ("column", "row")]
    breaches: list[Breach] = []
    followed: dict[str, Fit] = {}
    for style in sorted(ranking, key=lambda it: _marks(rules, it) == "second"):
        fits = _fit(layouts, style, rules, followed)
        if fits and is_followed(fits[0], rules.get(style)):
            followed[style] = fits[0]
            breaches += find_breaches(fits, rules.get(style))
    if breaches:
        return finding(subject, table, breaches, rules)
    if any(it.bits > 0 for it in followed.values()) and not any(
        it.exceptions for it in followed.values()
    ):
        return Passed(subject)
    return Skipped(subject, _NO_RANKING)


def _marks(rules: Mapping[str, Row], style: str) -> str | None:
    return rules[style]["marks"] if style in rules else None


def _fit(
    layouts: Sequence[Layout], style: str, rules: Mapping[str, Row], followed: Mapping[str, Fit]
) -> list[Fit]:
    """The candidate rules for a style, the best first."""
    marks, better = _marks(rules, style), rules.get(style, {}).get("better")
    (other,) = set(_STYLES) - {style}
    best = Target(style, better=better, has_second=_marks(rules, other) == "second")
    fits = [] if marks == "second" else candidates(layouts, best)
    if marks in ("second", None) and (first := followed.get(other)):
        # The second best is the best of what the other style leaves, in the same direction.
        signs = {it.line: it.sign for it in first.comparisons}
        fits = candidates([first.layout], Target(style, other, better), signs) + fits
    return sorted(fits, key=lambda it: -it.bits)


CHECK = Check(
    name="emphasis_mismatch",
    idle=Idle(
        unless=read_sql(__file__, "tables"),
        reason="No table of a paper has a bold or underlined number, so there is nothing to check.",
    ),
    run=run,
    reads_record=False,
    unaided=True,
)
