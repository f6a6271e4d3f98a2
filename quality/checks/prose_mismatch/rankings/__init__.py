"""A sentence ranks systems in a way that its table contradicts."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from quality.causes import Cause
from quality.checks.base import Discrepancy, Flagged, Passed, Result, Skipped, Subject, read_sql
from quality.checks.prose_mismatch.rankings.outcomes import Comparison, Score, counterexamples
from quality.wording import counted
from warehouse.reader import Reader, Row

_NUMBER = re.compile(r"[-−]?(?:\d[\d,]*\.?\d*|\.\d+)(?:[eE][-+]?\d+|[kKMBT]\b)?")
_MOST_SHOWN = 4
_FEW_EXCEPTIONS = 0.2
_NEARLY_ALL = 0.75
_CITED = ("only", "sentence", "passage")
_UNCLEAR_CELLS = Cause(
    "A sentence ranks systems and a table seems to disagree, but the sentence may mean other "
    "cells.",
    "Read the sentence beside its table. To have it checked, type it as a claim in the paper file.",
)


class _Reading(NamedTuple):
    """A ranking as a statement about one table, and what that table has against it."""

    ranking: Row
    compared: Sequence[Comparison]
    against: Sequence[Comparison]


def check_rankings(reader: Reader, flagged: Collection[str | None] = ()) -> Iterator[Result]:
    """A sentence gets one finding at most, and none if it is among those `flagged` already."""
    cells = reader.grouped("ranking_id", read_sql(__file__, "comparisons"))
    rankings = reader.grouped("ranking_id", "from internal.rankings order by all")
    findings: dict[tuple[str, str], Flagged] = {}
    for ranking_id, rows in rankings.items():
        by_table = {key: list(it) for key, it in groupby(cells[ranking_id], itemgetter("table_id"))}
        readings = [_read(it, by_table[it["table_id"]]) for it in rows]
        if rows[0]["sentence"] in flagged or not (result := _judge(readings)):
            continue
        key = rows[0]["location"], rows[0]["sentence"]
        if not isinstance(result, Flagged):
            yield result
        elif key not in findings or findings[key].severity == "info":
            findings[key] = result
    yield from findings.values()


def _judge(readings: list[_Reading]) -> Result | None:
    """`readings` are those of one ranking, one for each table that has its systems."""
    is_short = readings[0].ranking["in_short_paper"]
    if is_short and any(it.ranking["basis"] and not it.ranking["doubts"] for it in readings):
        # A table that explains all of the sentence's words is the one that it means.
        readings = [it for it in readings if not it.ranking["doubts"]]
    if not (meant := [it for it in readings if it.ranking["basis"]]):
        return None
    if is_short and _has_table_per_dataset(readings):
        meant = [it for it in readings if it.against] or meant
    first = min(meant, key=lambda it: len(it.ranking["doubts"]))
    ranking = first.ranking
    if not all(it.against for it in _must_contradict(meant, readings)):
        holds = ranking["claim"] and not any(it.lost for it in first.compared)
        return Passed(_subject(ranking)) if holds else None
    if ranking["basis"] == "paper" and first.against[0].open_field and not is_short:
        return None  # Any table may have lines that the sentence does not count.
    if ranking["doubts"] and ranking["basis"] != "only":
        reason = f"The sentence may mean other cells, since {ranking['doubts'][0]}."
        return (
            Skipped(_subject(ranking), _UNCLEAR_CELLS, reason)
            if ranking["basis"] in _CITED
            else None
        )
    return _finding(first, others=len(readings) > 1)


def _has_table_per_dataset(readings: list[_Reading]) -> bool:
    """Whether it says "on all datasets" of tables that have one dataset each."""
    if readings[0].ranking["extent"] != "all_datasets" or readings[0].ranking["negated"]:
        return False
    datasets = [{it.dataset for it in reading.compared} for reading in readings]
    return all(len(it) == 1 for it in datasets) and len(set().union(*datasets)) == len(readings)


def _read(ranking: Row, cells: list[Row]) -> _Reading:
    parts = [list(map(Comparison.of, it)) for _, it in groupby(cells, itemgetter("part"))]
    for part in parts:
        if against := counterexamples(ranking, part):
            return _Reading(ranking, part, against)
    return _Reading(ranking, [it for part in parts for it in part], [])


def _must_contradict(meant: list[_Reading], readings: list[_Reading]) -> list[_Reading]:
    """Any table can bear out a sentence that cites none, but none can undo a counterexample."""
    ranking = meant[0].ranking
    return meant if _is_universal(ranking) or ranking["basis"] == "sentence" else readings


def _is_sure(reading: _Reading) -> bool:
    """Whether the sentence is surely about this table, and about the lines that contradict it."""
    ranking, compared, against = reading
    if ranking["doubts"]:
        # Whichever of its cells the sentence means, nearly all of them contradict it.
        return len(against) >= _NEARLY_ALL * len(compared)
    if ranking["in_short_paper"]:
        return True
    # In long papers, denials and "beats the others" often rest on what other sentences say.
    is_loose = against[0].open_field and ranking["form"] != "superlative"
    if ranking["negated"] or (is_loose and not _is_universal(ranking)):
        return False
    # "The best" may leave out lines for reasons that only the text gives. A bold line is counted.
    if not any(it.rival.bold or it.subject.bold or not it.open_field for it in against):
        return False
    # Most of the cells bearing a sentence out shows that it is about them.
    agrees = len(against) <= _FEW_EXCEPTIONS * len(compared)
    return ranking["basis"] in _CITED or (ranking["basis"] == "nearby" and agrees)


def _is_universal(ranking: Row) -> bool:
    return ranking["extent"] in ("all", "all_datasets") and not ranking["negated"]


def _subject(ranking: Row) -> Subject:
    return Subject(ranking["ranking_id"], ranking["paper_id"], ranking["location"])


def _finding(reading: _Reading, others: bool) -> Flagged:
    ranking, compared, against = reading
    shown = sorted(against, key=lambda it: -abs(it.lead))[:_MOST_SHOWN]
    first, table = shown[0], ranking["table_name"]
    is_denial = ranking["negated"] and ranking["form"] != "parity"
    words = f'"{"not " * is_denial}{ranking["words"]}"'
    subject, rival, _ = _names(first)
    share = (
        f"in {len(against)} of {counted(len(compared), 'comparison')}"
        if len(compared) > 1
        else "in the one comparison that it names"
    )
    verdict = "shows a wide gap" if ranking["form"] == "parity" else "has it the other way"
    paragraphs = [
        f'The text says: "{ranking["sentence"]}"',
        f"{table} {verdict} {share}. " + " ".join(map(_statement, shown)),
    ]
    ruled_out = ["a tie within rounding"]
    if _is_universal(ranking):
        ruled_out.append("an exception that the sentence states")
    elif others and ranking["basis"] != "sentence":
        ruled_out.append("another table with the same systems")
    return Flagged(
        _subject(ranking),
        title=(
            f"The text's {words} does not fit {table}, where {subject} has "
            f"{_number(first.subject)} and {rival} has {_number(first.rival)}"
        ),
        message="\n\n".join(paragraphs),
        repair="Reword the sentence to say where the ranking holds, or correct the table.",
        evidence="; ".join(sorted(f"{it.subject.digits} vs {it.rival.digits}" for it in against)),
        severity=None if _is_sure(reading) else "info",
        cells=list(dict.fromkeys(cell.id for it in shown for cell in (it.subject, it.rival))),
        discrepancy=Discrepancy(
            kind="ranking",
            printed_cells=[it.subject.id for it in shown],
            expected_cells=[it.rival.id for it in shown],
            words=[ranking["words"]],
            printed="; ".join(_number(it.subject) for it in shown),
            expected="; ".join(_number(it.rival) for it in shown),
            table=ranking["table_id"],
            row_label=first.subject.row,
            column_label=first.subject.column,
            sentence=ranking["sentence"],
            ruled_out=ruled_out,
        ),
    )


def _number(score: Score) -> str:
    """As printed, without a spread or a mark."""
    found = _NUMBER.search(score.text)
    return found[0] if found else score.digits


def _names(comparison: Comparison) -> tuple[str, str, str]:
    """The labels of the subject and of the rival, and the one that they share."""
    subject, rival = comparison.subject, comparison.rival
    if subject.column == rival.column:
        return subject.row, rival.row, subject.column
    return subject.column, rival.column, subject.row


def _statement(comparison: Comparison) -> str:
    subject, rival, shared = _names(comparison)
    return (
        f"For {shared}, {subject} has {comparison.subject.text} "
        f"and {rival} has {comparison.rival.text}."
    )
