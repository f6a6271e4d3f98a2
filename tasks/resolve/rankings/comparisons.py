"""Picks the pairs of cells that a ranking compares, under the conditions that it names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from quality.headings import COST, suggests
from quality.labels import LABEL_JOINER
from tasks.extract.rankings import Extent, Span, StatedRanking, stated_total
from tasks.resolve.label_spellings import Sureness
from tasks.resolve.mentions import Mention, named_together
from tasks.resolve.metrics import metric_named, metrics_in
from tasks.resolve.rankings.arms import Arms, Contest, within
from tasks.resolve.rankings.lines import MOST_LINES, Pairing, SystemLines
from tasks.resolve.rankings.words import ClauseWords, names_other_quantity, telling
from warehouse.rows.papers import CellRow

_AVERAGE = re.compile(r"\b(?:avg|ave|average|mean|overall|total|all)\b", re.IGNORECASE)
_SCORE = re.compile(r"(?<=\()\d+\.\d+(?=%?\))")
_SECOND_NUMBER = re.compile(r"\d%? ?[(\[]\d")
_SIZE_WORDS = r"^(?:larg|small|great|exceed|more$|few|long|short|less$)"
_MEASURED_BY = r"\b(?:measured by|in terms of)\b"
_WHERE = r"^\W*(?:on|in|for|under|during|within)\b(?! (?:all|every|each|both|terms)\b)"
_SPEED_WORDS = r"^(?:fast|quick|slow)"
_SPEED_METRICS = ("time", "seconds", "latency", "speed", "speedup", "throughput", "fps")
_NO_SCORE = ("size", "setting", "difference")


class Comparison(NamedTuple):
    """Two cells that a ranking compares. Of several variants, the two that suit it best."""

    subject: CellRow
    rival: CellRow
    sign: int
    """1 if the subject's number is said to be the greater, leaving aside any "not"."""
    subject_is_better: bool
    """Whether that would make the subject the better."""
    dataset: str
    """Equal for comparisons that differ only in their metric."""
    is_average: bool
    knows_direction: bool
    """Whether the sentence or the table says which way is better. If not, it is the usual way."""
    open_field: bool
    """Whether the rival is one of all the other lines, of which the authors may mean only some."""

    @property
    def agrees(self) -> bool:
        return self.sign * ((self.subject.value or 0) - (self.rival.value or 0)) >= 0


@dataclass(frozen=True)
class TiedRanking:
    """A ranking as a statement about one table."""

    table: str
    parts: list[list[Comparison]]
    """Each is claimed by itself: one for each subject, rival and condition that is named."""
    extent: Extent
    """The stated one, or `most` where the table cannot show all that an "all" leaves out."""
    doubts: list[str]
    """Why the sentence may mean other cells."""
    has_other_reading: bool
    """Whether a doubt is strong: a variant bears it out, or the table lacks the place it names."""


class ComparisonReader:
    """Reads where a ranking is said to hold, and pairs its arms' cells there."""

    def __init__(
        self,
        ranking: StatedRanking,
        words: ClauseWords,
        mentions: Sequence[Mention],
        lines: SystemLines,
        arms: Arms,
    ) -> None:
        self._ranking, self._words, self._lines, self._arms = ranking, words, lines, arms
        self._mentions = mentions
        self._spans = [ranking.subject, ranking.measure, *ranking.scopes]
        self._spans += [ranking.rival] if ranking.rival else []
        taken = {it.start for it in arms.used}
        self._named = [it for it in within(mentions, *self._spans) if it.start not in taken]
        self._excepted = within(mentions, ranking.exception) if ranking.exception else []
        self._is_about_speed = words.says(ranking.words, _SPEED_WORDS)
        self._doubts = list(arms.doubts)
        self._has_other_reading = False
        self._metrics = {
            it.name for span in self._spans for it in metrics_in(words.text[slice(*span)])
        }

    def read(self) -> TiedRanking | None:
        ranking, lines = self._ranking, self._lines
        across = [it for it in self._named if it.axis != lines.axis]
        if not all(lines.numeric_conditions.intersection(it.labels) for it in across):
            across = [it for it in across if lines.numeric_conditions.intersection(it.labels)]
            self._doubts.append("it names a setting that only some lines have")
        along = [it for it in self._named if it.axis == lines.axis]
        excepted = {it for mention in self._excepted for it in mention.labels}
        conditions = lines.with_additions(named_together(across)) or lines.conditions
        if len(conditions) > MOST_LINES or not self._measure_is_tabled():
            return None
        conditions = [it for it in conditions if it not in excepted]
        subjects = {it for c in self._arms.contests for on in c.pairings for it in on.subjects}
        for it in along:
            if it.sureness == Sureness.FRAGMENT and subjects.isdisjoint(it.labels):
                self._doubts.append(f"it may be about {it.labels[0]}")
        along = [it for it in along if it.sureness > Sureness.FRAGMENT or subjects & {*it.labels}]
        groups = set(named_together(along))
        parts: list[list[Comparison]] = []
        for contest in self._arms.contests:
            pairings = [_narrowed(it, groups, excepted) for it in contest.pairings]
            found = [
                comparison
                for pairing in pairings
                for condition in conditions
                if (comparison := self._compare(contest, pairing, condition, bool(across)))
            ]
            if metric := [it for it in found if it.subject.known_metric in self._metrics]:
                found = found if across and self._names_metric(across) else metric
            # Beside known metrics, an unknown one may be a cost or a count.
            if directed := {it.subject.known_metric for it in found if it.knows_direction}:
                found = [it for it in found if it.subject.known_metric in directed]
            elif ranking.negated or not all(it.agrees for it in found):
                self._doubts.append("the table does not say which way is better")
            parts += self._parts(found)
        if not parts:
            return None
        if self._quotes_other_numbers(parts):
            self._doubts.append("it gives a system a score that these cells do not have")
        if any(map(self._counts_fewer, parts)):
            self._doubts.append("the table has more results than it counts")
        if self._metrics and any(_SECOND_NUMBER.search(it.subject.text) for it in parts[0]):
            caption = lines.table.printed.caption or ""
            if re.search("parenthes|bracket", caption) and not self._names_metric(across):
                self._doubts.append("it may be about the numbers in brackets")
        if ranking.negated:
            parts = [list({id(it): it for part in parts for it in part}.values())]
        doubts = list(dict.fromkeys(self._doubts))
        return TiedRanking(lines.table.name, parts, self._extent(), doubts, self._has_other_reading)

    def _counts_fewer(self, part: list[Comparison]) -> bool:
        """Whether it says "on both tasks" or "on all three", and the table has more of any kind."""
        totals = (stated_total(self._words.text[slice(*it)]) for it in self._ranking.scopes)
        if not (total := next(filter(None, totals), None)):
            return False
        cells = [it.subject for it in part if not it.is_average]
        labels = [(it.row_label or "", it.column_label or "") for it in cells]
        levels = [[on for label in it for on in label.split(LABEL_JOINER)] for it in labels]
        counts = [len(set(it)) for it in zip(*levels, strict=False)]
        counts += [len({it.known_dataset for it in cells}), len({it.known_metric for it in cells})]
        return total[0] < min((it for it in counts if it > 1), default=0)

    def _quotes_other_numbers(self, parts: list[list[Comparison]]) -> bool:
        spans = filter(None, (self._ranking.subject, self._ranking.rival))
        quoted = {it for span in spans for it in _SCORE.findall(self._words.text, *span)}
        compared = {cell.digits for part in parts for it in part for cell in (it.subject, it.rival)}
        return bool(quoted - compared)

    def _names_metric(self, mentions: Sequence[Mention]) -> bool:
        return any(metrics_in(self._words.text[it.start : it.end]) for it in mentions)

    def _measure_is_tabled(self) -> bool:
        """Whether the table can hold what is higher or better. Unknown words raise a doubt."""
        ranking, words = self._ranking, self._words
        known = self._lines.caption_words | self._lines.metric_words
        spelled = words.spelling_metrics(ranking.measure, self._lines.metrics)
        measure = words.unnamed([ranking.measure], self._mentions)
        measure = [it for it in measure if it.meaning not in spelled]
        unknown = telling(measure, known)
        # In "correlation with human ratings", only the first word says what is measured.
        head = list(takewhile(lambda it: it.text not in ("with", "between", "to"), measure))
        if names_other_quantity(telling(head)):
            return False
        # A table that names no metric may still hold the one that the sentence names.
        may_hold = self._is_measured_by() or (self._metrics and not any(self._lines.metrics))
        if ranking.literal and telling(head, known) and not may_hold:
            return False
        if words.says(ranking.words, _SIZE_WORDS) and not self._names_measure():
            return False
        for span in ranking.scopes:
            spelled = words.spelling_metrics(span, self._lines.metrics)
            left = words.unnamed([self._beside_total(span)], self._mentions)
            unknown += (narrowing := telling(left, known | spelled))
            is_named = within(self._mentions, span) or len(telling(left)) > len(narrowing)
            if narrowing and not is_named and words.says(span, _WHERE):
                self._has_other_reading = True
        if unknown:
            self._doubts.append(f'neither a label nor the caption has the word "{unknown[0].text}"')
        return True

    def _beside_total(self, span: Span) -> Span:
        """In "all three citation graphs", the words narrow nothing if the table has just three."""
        total = stated_total(self._words.text[slice(*span)])
        conditions = [it for it in self._lines.numeric_conditions if not _AVERAGE.search(it)]
        groups = {it.partition(LABEL_JOINER)[0] for it in conditions}
        if not total or total[0] not in (len(conditions), len(groups)):
            return span
        start, end = (span[0] + it for it in total[1])
        return span if telling(self._words.within((end, span[1]))) else (span[0], start)

    def _is_measured_by(self) -> bool:
        spans = [it for it in self._ranking.scopes if self._words.says(it, _MEASURED_BY)]
        return bool(within(self._named, *spans))

    def _names_measure(self) -> bool:
        named = within(self._named, self._ranking.measure)
        named += [
            it for it in within(self._named, self._ranking.subject) if it.axis != self._lines.axis
        ]
        return bool(self._metrics or named or self._is_measured_by())

    def _is_ranked(self, cell: CellRow, condition: str, is_named: bool) -> bool:
        """A size or a cost is ranked only by words that ask for it."""
        if self._is_about_speed:
            return cell.known_metric in _SPEED_METRICS
        if is_named and self._ranking.literal and self._names_measure():
            return True
        is_cost = suggests(COST, condition.rpartition(LABEL_JOINER)[2])
        return cell.role not in _NO_SCORE and not is_cost

    def _compare(
        self, contest: Contest, pairing: Pairing, condition: str, is_named: bool
    ) -> Comparison | None:
        ranking, lines = self._ranking, self._lines
        subjects, rivals = (
            [
                cell
                for label in side
                if (cell := lines.cell(label, condition))
                and self._is_ranked(cell, condition, is_named)
            ]
            for side in (pairing.subjects, pairing.rivals)
        )
        if not subjects:
            return None
        first = subjects[0]
        rivals = [it for it in rivals if _kind(it) == _kind(first)]
        if contest.open_field:
            rivals = [it for it in rivals if _is_other_system(it, first)]
        better, known = lines.direction(first, condition)
        if not rivals:
            return None
        if ranking.literal and self._names_measure():
            # Where the table does not say which way is better, a paper boasts of what it names.
            better = better if known else ranking.sign
            sign, known = ranking.sign, True
        elif better is None or (ranking.literal and better < 0):
            return None
        else:
            sign = ranking.sign * better
        sign *= -1 if contest.inverted else 1

        def merit(cell: CellRow) -> float:
            return sign * (cell.value or 0)

        weakest_subject = ranking.negated and ranking.form != "superlative"
        subject = (min if weakest_subject else max)(subjects, key=merit)
        rival = (max if contest.every_rival or ranking.negated else min)(rivals, key=merit)
        if merit(subject) < merit(rival) and not ranking.negated:
            named = () if contest.open_field else pairing.rivals
            for label in (it for on in pairing.subjects for it in lines.variants(on)):
                cell = lines.cell(label, condition)
                if cell and label not in named and merit(cell) >= merit(rival):
                    self._doubts.append(f"it may mean {label}")
                    self._has_other_reading = True
        levels = [*pairing.context, *condition.split(LABEL_JOINER)]
        return Comparison(
            subject,
            rival,
            sign,
            subject_is_better=sign == (better or 1),
            dataset=self._dataset(first, pairing, condition),
            is_average=any(map(_AVERAGE.search, levels)),
            knows_direction=known,
            open_field=contest.open_field,
        )

    def _dataset(self, cell: CellRow, pairing: Pairing, condition: str) -> str:
        levels = condition.split(LABEL_JOINER)
        # The last level of a column's heading is usually a metric, known or not.
        if self._lines.axis == "row" and len(levels) > 1:
            levels.pop()
        names = [it for it in (*pairing.context, *levels) if not _has_metric(it)]
        return LABEL_JOINER.join([cell.known_dataset or "", *names])

    def _parts(self, found: list[Comparison]) -> Iterator[list[Comparison]]:
        """A lead "on A and B" claims A and claims B, though each may have several metrics."""
        parts = []
        if self._ranking.extent == "plain":
            for it in self._named:
                labels = set(it.labels)
                part = [on for on in found if _label(on.subject, it) in labels]
                if part and part not in parts and it.sureness > Sureness.FRAGMENT:
                    parts.append(part)
        covered = {id(it) for part in parts for it in part}
        yield from parts if parts and len(covered) == len(found) else filter(None, [found])

    def _extent(self) -> Extent:
        ranking = self._ranking
        if len(self._arms.contests) > 1 and "respectively" in self._words.text:
            return "some"
        if ranking.extent not in ("all", "all_datasets") or ranking.negated:
            return ranking.extent
        spans = [*self._spans, *filter(None, [ranking.exception])]
        inside = within(self._mentions, *spans)
        # Another clause that names a condition may confine this one, or make an exception to it.
        elsewhere = any(it.axis != self._lines.axis and it not in inside for it in self._mentions)
        unknown_exception = ranking.exception and not self._excepted
        return "most" if elsewhere or unknown_exception else ranking.extent


def _has_metric(level: str) -> bool:
    return bool(metric_named(level.rstrip(" ↑↓")) or metrics_in(level))


def _kind(cell: CellRow) -> tuple[object, ...]:
    """Equal for two cells that can be compared. A signed number may be a difference."""
    is_signed = (cell.digits or "").startswith(("+", "-"))
    return cell.better, cell.known_metric, cell.unit, cell.power, is_signed


def _is_other_system(cell: CellRow, subject: CellRow) -> bool:
    """Datasets and metrics lie along an axis too, but are no rivals of each other."""
    if cell.known_dataset != subject.known_dataset:
        return False
    return cell.system is None or cell.system != subject.system


def _label(cell: CellRow, mention: Mention) -> str | None:
    return cell.row_label if mention.axis == "row" else cell.column_label


def _narrowed(pairing: Pairing, groups: set[str], excepted: set[str]) -> Pairing:
    """Keep the lines of the groups that are named, as by "in the 5-shot setting"."""
    subjects = [
        it for it in pairing.subjects if it not in excepted and (not groups or it in groups)
    ]
    rivals = [it for it in pairing.rivals if it not in excepted]
    return pairing._replace(
        subjects=subjects, rivals=[it for it in rivals if it in groups] or rivals
    )
