"""Weighs the evidence that two different numbers in matched tables are meant to be one result."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from quality.alignment.matching import Block, LinePair, Twin, names_whole_system, numbers_clash
from quality.alignment.numbers import looks_like_slip
from quality.alignment.tables import Entry, Line, Table
from quality.wording import counted

# Evidence is counted in agreeing numbers of three digits or more.
ENOUGH_IF_CITED, ENOUGH, STRONG = 1.6, 2, 3
# A line that agrees in this many is a copy, whatever the rest of its table does.
_OVERWHELMING = 10
_AGREEING_FOR_EACH_DIFFERING = 2
_MOST_DIFFERING = 4
# Tables in which many like-named scores differ were measured in two ways.
_LARGEST_SHARE_DIFFERING, _MOST_FURTHER_DIFFERENCES = 0.3, 1
# In units of the last digit. Two systems that score this close to a third often tie by chance.
_CROWDED = 3.5
_MEASURED_COST = re.compile(
    r"\b(?:gpu|v?ram|mem(?:ory)?|time|latency|throughput|speed)\b", re.IGNORECASE
)
_WORD = re.compile(r"[^\W\d_]{2}")
_SETTINGS = ("shots", "split", "scoring_key", "runs", "dataset_id", "unit")
_FOOTNOTE_MARK = re.compile(r"[†‡§¶♠♣♦♥◇♢♡⋄]|(?<![*\d.])[*∗⋆](?=[\d.]+$)|(?<=[\d^%])[*∗⋆](?!\*)")

RULED_OUT = (
    "rounding, and a fraction against a percentage",
    "another split, shot count or number of runs, as far as labels and captions give them",
    "a rerun, or a footnote mark on one of the two",
)


@dataclass(frozen=True)
class Conflict:
    """A pair of lines that agree in most cells, and the cells in which they do not."""

    here: Table
    there: Table
    line: LinePair
    twins: Sequence[Twin]
    is_sure: bool
    other_lines: int = 0
    """How many other pairs of lines agree where these differ."""

    @property
    def printed(self) -> str:
        return "; ".join(it.here.number.text for it in self.twins)

    @property
    def expected(self) -> str:
        return "; ".join(it.there.number.text for it in self.twins)

    @property
    def evidence(self) -> str:
        return "; ".join(sorted(f"{a.number.text} against {b.number.text}" for a, b in self.twins))

    @property
    def cells(self) -> list[str]:
        return list(dict.fromkeys(it.cell["cell_id"] for twin in self.twins for it in twin))

    def reversed(self) -> "Conflict":
        """The same conflict, with the other table's numbers as the doubtful ones."""
        line = LinePair(self.line.there, self.line.here, self.line.agreeing)
        twins = [Twin(there, here) for here, there in self.twins]
        return replace(self, here=self.there, there=self.here, line=line, twins=twins)

    def support(self) -> str:
        """In a sentence, why they are taken for one result."""
        agreeing = [it.here.number.text for it in self.line.agreeing.values()]
        if not agreeing:
            return "Nothing tells the two apart, and the table's other repeated lines agree."
        shown = ", ".join(agreeing[:3]) + ", …" * (len(agreeing) > 3)
        lines = (
            f"{self.line.here.axis}s" if self.line.here.axis == self.line.there.axis else "lines"
        )
        text = f"The two {lines} agree in {counted(len(agreeing), 'other cell')} ({shown})"
        if self.other_lines:
            verb = "agrees" if self.other_lines == 1 else "agree"
            text += f", and {counted(self.other_lines, f'other {self.line.here.axis}')} {verb} here"
        return f"{text}."


def find_conflicts(here: Table, there: Table, blocks: Sequence[Block]) -> Iterator[Conflict]:
    """A number that agrees with its counterpart in one block is in no conflict in another."""
    confirmed = confirmed_entries(blocks)
    for block in blocks:
        weights = {it: agreement(it) for it in (*block.rows, *block.columns)}
        found: dict[LinePair, list[tuple[Twin, LinePair, bool]]] = {}
        for row in filter(mostly_agrees, block.rows):
            for column, twin in row.differing.items():
                line, crossing = row, column
                if weights[row] < min(ENOUGH, weights[column]) and not row.is_cited:
                    line, crossing = column, row
                is_sure = _judge(twin, line, crossing, weights, (here, there))
                if is_sure is not None and confirmed.isdisjoint(twin):
                    found.setdefault(line, []).append((twin, crossing, is_sure))
        agreeing = _scores(block.agreeing)
        differing = _scores(twin for row in block.rows for twin in row.differing.values())
        differing += _scores(block.mixed)
        for line, cases in found.items():
            twins, crossings, sure = zip(*cases, strict=True)
            further = 0
            if _scores(twins) and not line.is_cited:
                further = differing + _scores(line.unrelated) - 1
            if further <= _LARGEST_SHARE_DIFFERING * (further + 1 + agreeing):
                is_isolated = further <= _MOST_FURTHER_DIFFERENCES or all(map(is_slip, twins))
                is_repeated = line.likeness != "different" and weights[line] >= _OVERWHELMING
                is_repeated &= all(it.likeness == "same" for it in crossings)
                is_sure = (all(sure) and is_isolated) or is_repeated
                is_sure &= not any(map(_is_a_measured_cost, twins))
                others = min(len(it.agreeing) for it in crossings)
                yield Conflict(here, there, line, twins, is_sure, others)


def _scores(twins: Iterable[Twin]) -> int:
    return sum(it.here.is_score and not it.here.is_derived for it in twins)


def confirmed_entries(blocks: Iterable[Block]) -> set[Entry]:
    """The numbers that agree in lines that are well matched."""
    return {
        entry
        for block in blocks
        for pair in (*block.rows, *block.columns)
        if agreement(pair) >= ENOUGH
        for twin in pair.agreeing.values()
        for entry in twin
    }


def agreement(pair: LinePair, scores_only: bool = False) -> float:
    """A score that a line repeats, such as that of a model that only guesses, counts once."""
    weights = {
        a.number if a.is_score else a: max(a.weight, b.weight)
        for a, b in pair.agreeing.values()
        if a.is_score or not scores_only
    }
    return sum(weights.values())


def mostly_agrees(pair: LinePair) -> bool:
    allowed = max(1, len(pair.agreeing) // _AGREEING_FOR_EACH_DIFFERING)
    return len(pair.differing) <= min(allowed, _MOST_DIFFERING)


def is_slip(twin: Twin) -> bool:
    """Two runs would hardly have the same ± either."""
    spread = twin.here.cell["uncertainty"]
    same_spread = bool(spread) and spread == twin.there.cell["uncertainty"]
    return same_spread or looks_like_slip(twin.here.number, twin.there.number)


def is_explained(twin: Twin, line: LinePair) -> bool:
    """Whether the two cells differ in a setting or a mark, and the agreeing cells do not.

    A difference that a person has stated always counts.
    """
    if any(it.cell["method"] == "person" for it in twin) and _other_settings(twin):
        return True
    if _differ_as_typed(twin):
        return True
    harmless = {name for it in line.agreeing.values() for name in _other_settings(it)}
    return not harmless.issuperset(_other_settings(twin))


def _differ_as_typed(twin: Twin) -> bool:
    """Whether a person gave one cell a name or an origin that the other does not have."""
    here, there = (it.cell for it in twin)
    typed = here["typed"].keys() | there["typed"].keys()
    origins = {here["origin"], there["origin"]}
    if "origin" in typed and len(origins) > 1 and (None not in origins or "rerun" in origins):
        return True
    # A whole table's dataset is often only less exact than the one inferred for a column.
    on_lines = here["typed_on_lines"].keys() | there["typed_on_lines"].keys()
    return any(
        here[it] and there[it] and here[it].casefold() != there[it].casefold()
        for it in on_lines & {"system", "dataset", "metric"}
    )


def _other_settings(twin: Twin) -> list[str]:
    here, there = (it.cell for it in twin)
    names = [it for it in _SETTINGS if here[it] != there[it] and None not in (here[it], there[it])]
    if {here["origin"], there["origin"]} == {"rerun", "quoted"}:
        names.append("origin")
    marks, their_marks = (_FOOTNOTE_MARK.findall(it["text"]) for it in (here, there))
    # A source's marks are left behind when its numbers are copied.
    if marks != their_marks and (marks or here["paper_id"] == there["paper_id"]):
        names.append("mark")
    return names


def _judge(
    twin: Twin,
    line: LinePair,
    crossing: LinePair,
    weights: dict[LinePair, float],
    tables: tuple[Table, Table],
) -> bool | None:
    """Whether the conflict is sure. None if the two numbers may well be two results.

    `line` has the evidence that the tables share results, and `crossing` picks one of them.
    """
    if not (mostly_agrees(line) and mostly_agrees(crossing)) or is_explained(twin, line):
        return None
    if not twin.here.is_score and _is_a_round_figure(twin):
        return None
    slip, named = is_slip(twin), line.likeness == crossing.likeness == "same"
    # Settings are short and round numbers, so their names must do more of the work.
    if named and slip and not twin.here.is_score and _agrees_under_same_names(line):
        return True
    if not _is_enough(twin, line, crossing, weights):
        return None
    if weights[crossing] < ENOUGH and not _may_be_same(crossing, tables):
        return None
    if any(it.likeness != "same" and numbers_clash(it.here, it.there) for it in (line, crossing)):
        return None
    # Tables share a column of quoted baselines much more often than they share a system's row.
    is_one_system = "row" in (line.here.axis, line.there.axis) and twin.here.is_score
    is_strong = weights[line] >= STRONG
    if "different" in (line.likeness, crossing.likeness):
        if line.is_cited and is_strong and crossing.agreeing:
            return True
        if any(_may_agree_by_chance(it) for it in (line, crossing)):
            return None
        if min(weights[line], weights[crossing]) >= ENOUGH:
            return slip or line.is_cited
        # One system goes by several names, and the numbers show which row is which.
        return slip if is_one_system and is_strong and crossing.likeness == "same" else None
    if crossing.agreeing:
        # An experiment may well change one setting of another.
        return slip or line.is_cited or (named and twin.here.is_score)
    # "COCO / Acc" is not "VQA / Acc", unless numbers show that it is.
    if crossing.likeness != "same" and _are_in_other_groups(crossing):
        return None
    if line.is_cited:
        return slip or crossing.here.last_key == crossing.there.last_key or named
    if is_one_system:
        is_named = crossing.here.words == crossing.there.words and (
            line.likeness == "same" or names_whole_system(line)
        )
        return (named and slip) or (is_strong and (named or is_named or slip))
    return named and slip and is_strong


def _is_a_round_figure(twin: Twin) -> bool:
    """A size of 402B is often given as 400B."""
    return any(
        one.value == float(f"{other.value:.{max(1, len(one.digits.rstrip('0')))}g}")
        for one, other in permutations(it.number for it in twin)
        if "." not in one.text
    )


def _is_a_measured_cost(twin: Twin) -> bool:
    """Time and memory vary from run to run, even where the scores do not."""
    return bool(_MEASURED_COST.search(twin.here.place))


def _may_agree_by_chance(pair: LinePair) -> bool:
    """For lines with different names. A number with near neighbours is half the evidence."""

    def weight(entry: Entry, crossing: Line) -> float:
        reach, own = 2 * _CROWDED * entry.number.tolerance, entry.number.value
        others = (it.number.value for it in crossing.entries.values() if it is not entry)
        return 0.5 if any(abs(it - own) <= reach for it in others) else 1

    if pair.likeness != "different" or pair.here.axis != "row":
        return False
    return sum(weight(twin.here, it.here) for it, twin in pair.agreeing.items()) < ENOUGH


def _is_enough(
    twin: Twin, line: LinePair, crossing: LinePair, weights: dict[LinePair, float]
) -> bool:
    # Where names and a slip tie the two cells, one agreeing score in each direction will do.
    is_tied = line.likeness == crossing.likeness == "same" and is_slip(twin)
    # A bare number, such as 1e-4, may be the value of another setting in each table.
    is_tied &= all(_WORD.search(it.here.label) for it in (line, crossing))
    needed = ENOUGH if is_tied and min(weights[line], weights[crossing]) >= 1 else STRONG
    if weights[line] < ENOUGH and weights[line] + weights[crossing] < needed and not line.is_cited:
        return False
    if (twin.here.is_derived or twin.there.is_derived) and len(crossing.agreeing) < ENOUGH:
        return False
    # A model has the same size in every table, whatever it is tested on.
    scores = agreement(line, scores_only=True) + agreement(crossing, scores_only=True)
    return not twin.here.is_score or scores >= (ENOUGH_IF_CITED if line.is_cited else ENOUGH)


def _are_in_other_groups(pair: LinePair) -> bool:
    one, other = pair.here, pair.there
    have_groups = all(it.name_key != it.last_key for it in (one, other))
    return have_groups and not (one.words <= other.words or other.words <= one.words)


def _agrees_under_same_names(line: LinePair) -> bool:
    return sum(crossing.likeness == "same" for crossing in line.agreeing) >= ENOUGH


def _may_be_same(pair: LinePair, tables: tuple[Table, Table]) -> bool:
    """For lines that few numbers tie together: whether nothing printed sets them apart."""
    one, other = pair.here, pair.there
    if pair.likeness == "different" or one.marks != other.marks:
        return False
    cite_others = one.cites and other.cites and one.cites.isdisjoint(other.cites)
    if cite_others and tables[0].paper_id == tables[1].paper_id:
        return False
    if any(other.texts.get(label, text) != text for label, text in one.texts.items()):
        return False
    first, second = (it.settings for it in tables)
    return bool(pair.agreeing) or all(second.get(name, it) == it for name, it in first.items())
