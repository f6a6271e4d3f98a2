"""What speaks for a figure's being the number of a cell, apart from the figure's own value.

Each piece of evidence has a name and a size, mostly from 0 to 1. `weights.json` says what each is
worth.
"""

import math
import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from tasks.extract.figures.clauses import conclusion_of, within
from tasks.resolve.figures.context import Context
from tasks.resolve.figures.doubts import CHART
from tasks.resolve.figures.label_words import coverage, terms_of
from tasks.resolve.figures.numbers import MOST_ALIKE, PrintedNumber, decimals, significant
from tasks.resolve.mentions import AXES, Axis, Scope, named_together
from tasks.resolve.metrics import metrics_in

Evidence = dict[str, float]

_FIRST_PERSON = re.compile(r"\b(?:we|ours?|proposed)\b", re.IGNORECASE)
_AVERAGE = re.compile(r"\b(?:avg|ave|average[ds]?|mean|overall|all|total)\b", re.IGNORECASE)
_BEST = re.compile(r"\b(?:best|highest|lowest|state.of.the.art|sota|strongest|top)\b", re.I)
_CITATION = re.compile(r"\bet al\b|\[\d+[\],]|\breport(?:s|ed) (?:by|in|an?)\b")
_SETTING = re.compile(
    r"learning rate|dropout|weight decay|temperature|threshold|momentum|batch size|epochs?\b"
    r"|probability|coefficient|\bset (?:\w+ ){0,3}to\b|\bwe (?:use|set|choose)|[α-ω]|\bp ?[<=>]",
    re.IGNORECASE,
)
_RESULT = re.compile(
    r"achiev|obtain|reach|attain|\bscor|\byield|accura|perform|\bgives|\bgets|\berror",
    re.IGNORECASE,
)
_VARIATION = re.compile(
    r"\b(?:also|if|when|additional(?:ly)?|further|instead|tried|preliminary|subset|remov\w+"
    r"|replac\w+|without|only)\b",
    re.IGNORECASE,
)
_SPLIT = re.compile(
    r"\b(?:(dev|valid|val\b)|(test)|(train(?:ing)? (?:set|split|acc|err|loss)))", re.I
)
_AFTER_NAME = re.compile(r"\b[A-Z][\w-]* $")
_SHARE_OF = re.compile(r" of (?!\d)")
_PASSAGES_AROUND = 3
_LONG_SENTENCE = 400
_CLOSE = 35
_SURE = 0.4


@lru_cache(maxsize=2**8)
def _splits(text: str) -> frozenset[int | None]:
    return frozenset(it.lastindex for it in _SPLIT.finditer(text))


@dataclass
class _AxisEvidence:
    """The evidence for the rows, or for the columns, of one table."""

    by_label: dict[str, Evidence] = field(default_factory=dict)
    of_the_rest: Evidence = field(default_factory=dict)
    """For a label that nothing points to."""

    def add(self, label: str, name: str, size: float) -> None:
        if size:
            found = self.by_label.setdefault(label, {})
            found[name] = max(found.get(name, 0), size)

    def best(self, name: str) -> float:
        return max((it.get(name, 0) for it in self.by_label.values()), default=0)


class FigureEvidence:
    """The evidence about one figure. That for a cell is made of its table's, row's and column's."""

    def __init__(self, context: Context, at: int) -> None:
        self.context = context
        self.at = at
        self.figure = context.figures[at]
        self.sentence = context.sentences[self.figure.sentence]
        self.clause = self.sentence.text[slice(*self.figure.clause)]
        last = context.figures[context.beside(at)[-1]]
        self._end = conclusion_of(self.sentence.text, last.end)
        self.others = list(context.others(at))
        self._first_person = bool(_FIRST_PERSON.search(self.clause))
        self._best = bool(_BEST.search(self.clause))
        self._metrics = {it.name for it in metrics_in(self.clause)}
        self.states_a_result = bool(self._metrics or _RESULT.search(self.sentence.text))
        self._axes: dict[tuple[str, Axis], _AxisEvidence] = {}
        self.stated = {(context.digits[other], where) for other, where in self.others}
        in_sentence = [it for it, where in self.others if where == "sentence"]
        gains = [context.digits[it] for it in in_sentence if context.figures[it].gain]
        self._gains = [(float(it), 10.0 ** -decimals(it)) for it in gains if significant(it) > 1]
        self._values = [float(context.digits[it]) for it in in_sentence]

    def for_no_cell(self) -> Evidence:
        """What speaks for its being in no table: a setting, a chart's value, another result."""
        figure, text, context = self.figure, self.sentence.text, self.context
        digits, before = context.digits[self.at], text[max(0, figure.start - 50) : figure.start]
        lead_in = " ".join(context.lead_in(figure.sentence))
        found: Evidence = {
            "always": 1,
            "gain": figure.gain,
            "whole number": "." not in digits,
            "under three digits": significant(digits) < 3,
            "over three digits": significant(digits) > 3,
            "percent": figure.unit == "%",
            "share of something": bool(_SHARE_OF.match(text, figure.end)),
            "hedged": bool(figure.hedge),
            "after a name": bool(_AFTER_NAME.search(before)),
            "setting's words": bool(_SETTING.search(before)),
            "result's words": bool(_RESULT.search(text)),
            "variation's words": bool(_VARIATION.search(text)),
            "cites a chart": bool(CHART.search(text)),
            "follows a chart": bool(CHART.search(lead_in)),
            "cites a work": bool(_CITATION.search(self.clause)),
            "cites a table": bool(self.sentence.passage_tables),
            "in the abstract": self.sentence.kind == "abstract",
            "in a caption": self.sentence.kind == "caption",
            "metric named": bool(self._metrics),
            "first person": self._first_person,
            "ends in 0 or 5": significant(digits) < 3 and digits[-1] in "05",
            "long sentence": len(text) > _LONG_SENTENCE,
            "few words": sum(map(str.isalpha, text)) < len(text) / 2,
            "paper quotes cells": context.quoting_rate,
            "in a footnote": self.sentence.kind == "footnote",
        }
        for where in ("sentence", "passage", "nearby"):
            alike = [
                context.digits[other] in context.numbers.by_digits
                for other, its in self.others
                if its == where
                and context.figures[other].gain == figure.gain
                and significant(context.digits[other]) > 2
                and context.digits[other] != digits
            ]
            found[f"{where} has other numbers"] = math.log1p(alike.count(False))
            found[f"{where} has cells' numbers"] = math.log1p(alike.count(True))
        return {f"no cell: {name}": float(size) for name, size in found.items() if size}

    def for_cell(self, number: PrintedNumber) -> Evidence:
        row, column = (self.for_label(number.table, axis, number.label(axis)) for axis in AXES)
        return self.for_table(number.table) | row | column | self.for_number(number)

    def for_table(self, table: str) -> Evidence:
        context = self.context
        scope, caption = self.scope, context.captions[table]
        splits = _splits(self.clause), _splits(context.tables[table].printed.caption or "")
        found: Evidence = {
            f"in scope of {scope.basis}" if table in scope.tables else "out of scope": 1,
            "cited around": table in self._cited_around,
            "caption's words": math.log1p(sum(caption[it] for it in self._words & caption.keys())),
            "another split": all(splits) and splits[0].isdisjoint(splits[1]),
            "size": math.log(max(context.sizes[table], 1)),
            "tables": math.log(len(context.tables)),
        }
        for other, where in self._anchoring:
            name = f"quoted in {where}"
            reliance = sum(weight for _, weight in context.anchors(other).get(table, ()))
            found[name] = max(found.get(name, 0), reliance)
        return {f"table: {name}": float(size) for name, size in found.items() if size}

    def labels_pointed_to(self, table: str, axis: Axis) -> list[str]:
        return list(self._axis(table, axis).by_label)

    def for_label(self, table: str, axis: Axis, label: str) -> Evidence:
        known = self._axis(table, axis)
        found = known.of_the_rest | known.by_label.get(label, {})
        for name in ("clause", "sentence"):
            if lack := found.pop(f"most in {name}", 0) - found.get(f"label in {name}", 0):
                found[f"behind in {name}"] = lack
        if _AVERAGE.search(label):
            found["average asked for" if _AVERAGE.search(self.clause) else "average"] = 1
        role = "system" if axis == self.context.system_axes[table] else "measure"
        return {f"{role}: {name}": size for name, size in found.items()}

    def for_number(self, number: PrintedNumber) -> Evidence:
        context, cell, digits = self.context, number.cell, number.digits
        row, column = (self.about(number, axis) for axis in AXES)
        located = [
            max(it.get("label in sentence", 0), it.get("named", 0), it.get("quoted in sentence", 0))
            for it in (row, column)
        ]
        repeats = context.times_stated[digits] - (digits == context.digits[self.at])
        twins = len(context.numbers.by_digits[digits])
        best = cell.cell_id in context.best_cells
        found: Evidence = {
            "row and column": located[0] * located[1],
            "both in clause": math.prod(it.get("leads in clause", 0) for it in (row, column)),
            "both named": all(it.get("singled out") for it in (row, column)),
            "both quoted": math.prod(
                max(it.get(f"quoted in {where}", 0) for where in ("sentence", "passage"))
                for it in (row, column)
            ),
            "metric named": cell.known_metric in self._metrics,
            "other metric": bool(cell.known_metric and self._metrics)
            and cell.known_metric not in self._metrics,
            "both percent": self.figure.unit == "%"
            and "%" in f"{cell.text}{cell.column_label}{cell.row_label}",
            "only cell percent": self.figure.unit != "%" and cell.unit == "%",
            "own": cell.origin == "own",
            "ours and best": best and self._first_person,
            "best in the abstract": best and self.sentence.kind == "abstract",
            "stated alike": context.likeness(self.at, digits),
            "aside": number.aside,
            "gain of a difference": self.figure.gain
            and (number.aside or cell.role == "difference" or cell.text.startswith("+")),
            "no score": cell.role in ("size", "setting"),
            "bold": cell.bold,
            "bold and ours": cell.bold and self._first_person,
            "best": best,
            "best asked for": best and self._best,
            "stated elsewhere": bool(repeats and significant(digits) > 2) / math.sqrt(twins),
            "stated in sentence": (digits, "sentence") in self.stated,
            "stated in passage": (digits, "passage") in self.stated,
            "twins": math.log(twins),
            "next in the list": self._follows_in_list(number),
            "gain fits": any(
                abs(abs(number.value - value) - gain) < step * 0.6
                for gain, step in self._gains
                for value in self._values
                if value != gain
            ),
        }
        return {f"cell: {name}": float(size) for name, size in found.items() if size}

    def about(self, number: PrintedNumber, axis: Axis) -> Evidence:
        """What points to the number's row, or to its column."""
        return self._axis(number.table, axis).by_label.get(number.label(axis), {})

    def is_stated_beside(self, number: PrintedNumber) -> bool:
        """Whether another figure of the sentence already is this number."""
        return (number.digits, "sentence") in self.stated

    def fits_its_group(self, number: PrintedNumber) -> bool:
        """Whether the figures that are listed or paired with this one lead to the number."""
        paired = (self.about(number, axis).get("quoted in pair", 0) for axis in AXES)
        return max(self._follows_in_list(number), *paired) > _SURE

    def completes_list(self, number: PrintedNumber) -> bool:
        """Whether the two figures on each side in a list are the cells beside the number's."""
        first, size = self.at - self.figure.position, self.figure.group_size
        return size > 2 and all(
            any(
                it.table == number.table
                and it.label("row") == number.label("row")
                and it.cell.position - number.cell.position == other - self.at
                for it in self.context.numbers.equal(self.context.digits[other])
            )
            for other in range(max(first, self.at - 2), min(first + size, self.at + 3))
            if other != self.at
        )

    @cached_property
    def scope(self) -> Scope:
        return self.context.mentions.scope(self.sentence)

    @cached_property
    def _words(self) -> set[str]:
        return {it.key for it in terms_of(self.sentence.text)}

    @cached_property
    def _cited_around(self) -> set[str]:
        passage = self.sentence.passage
        around = range(passage - _PASSAGES_AROUND, passage + _PASSAGES_AROUND + 1)
        return {table for it in around for table in self.context.citing_passages.get(it, ())}

    @cached_property
    def _anchoring(self) -> list[tuple[int, str]]:
        """The same number twice is one piece of evidence, and may be the same slip twice."""
        context, own = self.context, self.context.digits[self.at]
        return [
            (other, where)
            for other, where in self.others
            if context.digits[other] != own
            and not context.figures[other].gain
            and context.anchors(other)
        ]

    def _follows_in_list(self, number: PrintedNumber) -> float:
        """Whether the figures listed beside this one are the cells beside this cell."""
        first = self.at - self.figure.position
        found = 0.0
        for other in range(first, first + self.figure.group_size):
            if abs(other - self.at) == 1:
                for anchor, weight in self.context.anchors(other).get(number.table, ()):
                    if anchor.cell.position - number.cell.position == other - self.at:
                        found = max(found, weight)
        return found

    def _axis(self, table: str, axis: Axis) -> _AxisEvidence:
        if (table, axis) not in self._axes:
            found = self._axes[table, axis] = _AxisEvidence()
            self._add_words(found, table, axis)
            self._add_names(found, table, axis)
            self._add_anchors(found, table, axis)
            count = len(self.context.labels(table, axis))
            found.of_the_rest |= {
                "labels": math.log(max(count, 1)),
                "most in clause": found.best("label in clause"),
                "most in sentence": found.best("label in sentence"),
                "some named": found.best("named"),
                "some quoted": found.best("quoted in sentence"),
                "some in order": found.best("in order"),
            }
        return self._axes[table, axis]

    def _add_words(self, found: _AxisEvidence, table: str, axis: Axis) -> None:
        figure = self.figure
        for label, every in self.context.shares(self.sentence.text, table, axis).items():
            shares = [it for it in every if not figure.start <= it.start < figure.end]
            if not (shares := [it for it in shares if it.start < self._end]):
                continue
            rival = [it for it in shares if within(it.start, figure.rival)]
            shares = [it for it in shares if not within(it.start, figure.rival)]
            in_clause = [it for it in shares if within(it.start, figure.clause)]
            for name, each in (("clause", in_clause), ("sentence", shares)):
                level, whole = coverage(each)
                found.add(label, f"level in {name}", level)
                found.add(label, f"label in {name}", whole)
            close = [it for it in in_clause if -_CLOSE < it.start - figure.start < _CLOSE]
            found.add(label, "close", coverage(close)[1])
            found.add(label, "words", math.log1p(len({it.key for it in shares})))
            found.add(label, "in rival", coverage(rival)[1])
            found.add(label, "before", coverage([it for it in shares if it.start < figure.end])[1])
        for text in self.context.lead_in(figure.sentence):
            for label, covered in self.context.covered(text, table, axis).items():
                found.add(label, "in lead-in", covered)
        for name in ("clause", "sentence"):
            if most := found.best(f"label in {name}"):
                leaders = [
                    label
                    for label, it in found.by_label.items()
                    if it.get(f"label in {name}", 0) > most - 1e-9
                ]
                for label in leaders:
                    found.add(label, f"leads in {name}", 1 / math.sqrt(len(leaders)))

    def _add_names(self, found: _AxisEvidence, table: str, axis: Axis) -> None:
        figure, context = self.figure, self.context
        named = [
            it
            for it in context.named(figure.sentence, table)
            if it.axis == axis and it.start < self._end
        ]
        own = [
            it
            for it in named
            if within(it.start, figure.clause) and not within(it.start, figure.rival)
        ]
        for mention in named:
            for label in mention.labels:
                found.add(label, "named" if mention in own else "named elsewhere", 1)
        if own:
            nearest = min(own, key=lambda it: max(it.start - figure.end, figure.start - it.end))
            for label in nearest.labels:
                found.add(label, "named nearest", figure.group_size == 1)
        if len(only := named_together(own)) == 1:
            found.add(only[0], "singled out", 1)
        elif len(labels := context.labels(table, axis)) == 1:
            found.add(labels[0], "singled out", 1)
        # "A and B reach 1.2 and 3.4, respectively."
        for listed in (own, named):
            distinct = list({it.labels: it for it in listed}.values())
            if len(distinct) == figure.group_size > 1:
                for label in distinct[figure.position].labels:
                    found.add(label, "in order", 1)
                break
        for label in context.mentions.own(table, axis)[:MOST_ALIKE]:
            found.add(label, "ours asked for" if self._first_person else "ours", 1)

    def _add_anchors(self, found: _AxisEvidence, table: str, axis: Axis) -> None:
        figure, first = self.figure, self.at - self.figure.position
        for other, where in self._anchoring:
            for number, weight in self.context.anchors(other).get(table, ()):
                found.add(number.label(axis), f"quoted in {where}", weight)
                if where != "nearby":
                    for label in self.context.namesakes(table, axis, number.label(axis)):
                        found.add(label, "namesake quoted", weight)
                if first <= other < first + figure.group_size:
                    link = self.context.figures[max(other, self.at)].link
                    kind = "list" if link == "list" else "pair"
                    found.add(number.label(axis), f"quoted in {kind}", weight)
