"""Finds the two systems behind a gain that a note gives without naming its table or baseline."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import combinations, pairwise
from typing import NamedTuple

from quality.statistics.arithmetic import rounding_tolerance
from tasks.extract.credits import Amount
from tasks.resolve.credits.tables import Pair
from tasks.resolve.credits.ties import Basis, Tie, are_related, is_no_chance
from tasks.resolve.figures.gaps import AVERAGE
from tasks.resolve.figures.numbers import significant
from tasks.resolve.note_claims.accounts import NoteCredit
from tasks.resolve.note_claims.places import Place
from tasks.resolve.note_claims.tables import NoteTable

_LOSES = re.compile(
    r"\b(?:cost|hurt|harm|los[est]|drop|wors|trail|behind|lag|below|lower|degrad|reduc|decreas"
    r"|slow|f[ae]ll)|[-−]\d",
    re.IGNORECASE,
)
_DIGITS_BEYOND_CHANCE = 3


class NoteTie(NamedTuple):
    """A tie, with all the columns that its gain is the mean of. The first is the tie's own."""

    table: NoteTable
    tie: Tie
    columns: Sequence[str]
    exact: bool = True
    """False if only the rounding of the cells lets them give the gain."""


def tie_gain(
    credit: NoteCredit, place: Place, tables: Sequence[NoteTable], gain: Amount
) -> NoteTie | None:
    """The one comparison that gives the gain, and differs in what the sentence credits."""
    if gain.at_least or significant(gain.digits) < 2:
        return None
    is_average = bool(AVERAGE.search(credit.credit.text.text))
    is_long = significant(gain.digits) >= _DIGITS_BEYOND_CHANCE
    found = []
    for table in tables:
        named = place.columns(table)
        columns = named or table.main_columns
        averages = [it for it in table.scores if AVERAGE.search(it)]
        single = averages if is_average and len(columns) > 1 else columns
        pairs = [(it, [it.column]) for it in table.with_gain(gain, gain.percent)]
        pairs = [it for it in pairs if it[0].column in single]
        if is_average or is_long:
            pairs += _with_mean_gain(table, gain, [it for it in columns if it not in averages])
        for pair, its_columns in pairs:
            if tie := _tie(credit, place, table, pair, its_columns, "gain"):
                found.append(tie._replace(tie=replace(tie.tie, gain=gain, relative=pair.relative)))
    if not (best := _meant(found, place)):
        return None
    is_sure = is_long or is_no_chance(best.tie, credit.credit, is_cited=len(tables) == 1)
    return best._replace(tie=replace(best.tie, sure=is_sure and best.tie.sure))


def tie_scores(credit: NoteCredit, place: Place, tables: Sequence[NoteTable]) -> list[NoteTie]:
    """As in "it goes from 71.2 to 74.8". Two scores with no subject at all credit nothing."""
    stated = credit.credit.stated
    ties: list[NoteTie] = []
    for scores in (it for it in pairwise(stated.amounts) if it[1].paired and stated.phrases):
        found = [
            tie
            for table in tables
            for pair in table.with_scores(*scores)
            if (tie := _tie(credit, place, table, pair, [pair.column], "scores"))
        ]
        ties += filter(None, [_meant(found, place)])
    return ties


def _with_mean_gain(
    table: NoteTable, gain: Amount, columns: Sequence[str]
) -> Iterator[tuple[Pair, list[str]]]:
    if len(columns) < 2:
        return
    size = abs(Decimal(gain.digits))
    means = {
        system: sum(table.scores[it][system] for it in columns) / Decimal(len(columns))
        for system in table.systems
        if all(system in table.scores[it] for it in columns)
    }
    for one, other in combinations(means, 2):
        if abs(abs(means[one] - means[other]) - size) <= rounding_tolerance(size):
            cells = table.pairs_of(one, other, columns)
            if len({it.known_metric for it, _ in cells}) == 1:
                yield Pair(one, other, columns[0]), list(columns)


def _tie(
    credit: NoteCredit,
    place: Place,
    table: NoteTable,
    pair: Pair,
    columns: Sequence[str],
    basis: Basis,
) -> NoteTie | None:
    """The treatment is the system that has what is credited."""
    for baseline, treatment in ((pair.one, pair.other), (pair.other, pair.one)):
        account = credit.account(table, baseline, treatment)
        if not account or not credit.names_first(table, account):
            continue
        if all(it.ends for it in account.having("credited")) and not credit.credit.stated.removes:
            continue
        cells = table.pairs_of(baseline, treatment, columns)
        gap = sum((one.value or 0) - ((other and other.value) or 0) for one, other in cells)
        is_worse = cells[0][0].better == ("lower" if gap > 0 else "higher")
        if (
            not (is_worse and not _LOSES.search(credit.credit.text.text))
            and are_related(credit.credit, table, baseline, treatment)
            and not place.rules_out([it for it, _ in cells])
            and not place.names_other_system(table, (baseline, treatment))
        ):
            tie = Tie(table, baseline, treatment, columns[0], account, basis)
            return NoteTie(table, tie, columns, pair.exact)
    return None


def _meant(found: Sequence[NoteTie], place: Place) -> NoteTie | None:
    """A fair comparison goes before a confounded one, even if it needs the cells' rounding."""
    on_named_data = [
        it
        for it in found
        if (cell := it.table.cell(it.tie.treatment, it.tie.column)) and place.names_dataset([cell])
    ]
    found = on_named_data or found
    fair = [it for it in found if not it.tie.is_confounded]
    likely = [it for it in fair or found if it.exact]
    # Two tables may print the same two rows.
    if len({(it.tie.baseline.label, it.tie.treatment.label) for it in likely}) != 1:
        return None
    return likely[0]
