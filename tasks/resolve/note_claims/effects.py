"""Finds the comparison behind "X raises the score", which has no figure and may have no rival."""

from collections.abc import Iterator, Sequence

from tasks.extract.rankings import StatedRanking
from tasks.resolve.credits.accounts import only_describes
from tasks.resolve.note_claims.accounts import Wording
from tasks.resolve.note_claims.places import Place
from tasks.resolve.note_claims.ranges import Comparison
from tasks.resolve.note_claims.tables import NoteTable
from tasks.resolve.row_factors import System


def tie_effect(
    ranking: StatedRanking,
    subject: Wording,
    rival: Wording | None,
    place: Place,
    tables: Sequence[NoteTable],
) -> tuple[Comparison, str] | None:
    """The first two systems that differ in the subject alone and bear it out, and that factor.

    `place` is of the ranking's own clause, and must leave one kind of score.
    """
    if ranking.extent != "plain" or ranking.exception or not (rival or ranking.form == "change"):
        return None
    for table in (it for it in tables if subject.names_a_level(it)):
        columns = place.columns(table)
        if not (columns or place.names_anything) and len(table.main_columns) == 1:
            columns = table.main_columns
        pairs = list(_isolating(table, subject, rival)) if columns else []
        # With several alternatives to it, which one is meant is not known.
        if len({table.changes(*it[:2])[-1].before for it in pairs}) > 1 and not rival:
            continue
        for column in columns:
            for baseline, treatment, factor in pairs:
                comparison = Comparison(table, baseline, treatment, column)
                if _holds(ranking, comparison, place):
                    return comparison, factor
    return None


def _isolating(
    table: NoteTable, subject: Wording, rival: Wording | None
) -> Iterator[tuple[System, System, str]]:
    pairs = dict.fromkeys(it for each in table.pairs_by_factor.values() for it in each)
    for baseline, treatment in (it for pair in pairs for it in (pair, pair[::-1])):
        changes = [
            it
            for it in table.changes(baseline, treatment)
            if it.source != "name" or not (table.has_ticks or only_describes(it))
        ]
        is_its_own = len(changes) == 1 and subject.credits(table, changes)
        if is_its_own and (not rival or rival.mentions(table, changes, plainly=True)):
            yield baseline, treatment, changes[0].factor


def _holds(ranking: StatedRanking, comparison: Comparison, place: Place) -> bool:
    table, baseline, treatment, column = comparison
    cell, scores = table.cell(treatment, column), table.scores[column]
    if not cell or baseline not in scores or treatment not in scores or place.rules_out([cell]):
        return False
    sign = ranking.sign if ranking.literal or cell.better != "lower" else -ranking.sign
    return sign * comparison.size(relative=False) > 0
