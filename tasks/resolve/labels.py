"""Reads the factors in a label such as `PreNorm + FixNorm (4)`, and the metric in a heading."""

import re
from dataclasses import dataclass, field

from quality.headings import LOWER_IS_BETTER, PERHAPS_NO_SCORE, suggests
from quality.labels import LABEL_JOINER
from tasks.project.papers import ColumnEntry, Table
from tasks.resolve.vocabulary import Vocabulary

_SEPARATOR = re.compile(
    rf"[+,&](?![^(]*\))|{LABEL_JOINER}| with | w/ | (?=w/o |without )", re.IGNORECASE
)
_NEGATION = re.compile(r"(?:no|w/o|without) (.+)", re.IGNORECASE)
_BRACKETED = re.compile(r"(.*)[(\[]([^()\[\]]*)[)\]]")
# Remarks that say nothing about the system: a row number, whose it is, a citation.
_NEUTRAL_REMARK = re.compile(
    r"\d+|ours|published|baseline|reproduced|.*\b(19|20)\d\d[a-z]?", re.IGNORECASE
)

_SPLITS = dict.fromkeys(("dev", "val", "valid", "validation"), "dev") | {
    "test": "test",
    "train": "train",
}


@dataclass
class LabelReading:
    """The factors that a label sets, and its parts that the vocabulary does not know."""

    factors: dict[str, str] = field(default_factory=dict)
    unresolved: list[str] = field(default_factory=list)
    relative: bool = False
    """It is a step from another row, like `+ X` or `w/o X`, so what it omits is unknown."""

    @property
    def complete(self) -> bool:
        return not self.unresolved and not self.relative


def read_label(label: str, vocabulary: Vocabulary) -> LabelReading:
    if whole := vocabulary.settings_for(label):
        # `- FixNorm` takes the technique away, though its key is that of `FixNorm`.
        return LabelReading(unresolved=[label]) if _subtracts(label) else LabelReading(dict(whole))

    parts = [part.strip() for part in _SEPARATOR.split(label)]
    reading = LabelReading(relative=not parts[0])
    contradicted = set()
    after_negation = False
    for part in filter(None, parts):
        settings = _named_by(part, vocabulary)
        if not settings and (negated := _NEGATION.fullmatch(part)):
            settings = _absence_of(negated[1], vocabulary)
            after_negation = reading.relative = True
        elif after_negation:
            settings = {}  # `w/o A + B` may or may not have B.
        if not settings:
            reading.unresolved.append(part)
        for factor, level in settings.items():
            if reading.factors.setdefault(factor, level) != level:
                contradicted.add(factor)
                reading.unresolved.append(part)
    for factor in contradicted:
        del reading.factors[factor]
    return reading


def read_heading(label: str, vocabulary: Vocabulary) -> tuple[str | None, str | None]:
    """The metric and the split that a column's label names, as `WMT / BLEU (dev)` does.

    A part of the label counts only if it says nothing else: `Std dev` names no split.
    """
    metrics, splits = set(), set()
    for part in label.split(LABEL_JOINER):
        words = re.findall(r"[^\s(),%↑↓]+", part)
        named = {_SPLITS[word] for it in words if (word := it.lower().rstrip(".")) in _SPLITS}
        rest = " ".join(it for it in words if it.lower().rstrip(".") not in _SPLITS)
        metric = vocabulary.metric_for(part) or vocabulary.metric_for(rest)
        if metric or not rest:
            metrics |= {metric} - {None}
            splits |= named
    return metrics.pop() if len(metrics) == 1 else None, splits.pop() if len(splits) == 1 else None


def _subtracts(part: str) -> bool:
    return part.lstrip("*_ ").startswith(("-", "−", "–", "—"))


def _named_by(part: str, vocabulary: Vocabulary) -> dict[str, str]:
    if _subtracts(part):
        return {}
    if settings := vocabulary.settings_for(part):
        return dict(settings)
    if not (bracketed := _BRACKETED.fullmatch(part)):
        return {}
    name, remark = bracketed[1].strip(), bracketed[2].strip()
    if _NEUTRAL_REMARK.fullmatch(remark):
        return _named_by(name, vocabulary)
    # Any other remark may undo the name, as in `FixNorm (off)`, unless we know both.
    outer, inner = vocabulary.settings_for(name), vocabulary.settings_for(remark)
    return {**outer, **inner} if outer and inner and not outer.keys() & inner else {}


def _absence_of(technique: str, vocabulary: Vocabulary) -> dict[str, str]:
    factors = vocabulary.settings_for(technique).keys()
    if not factors <= vocabulary.omitted.keys():
        return {}
    return {factor: vocabulary.omitted[factor] for factor in factors}


def names_no_system(row_label: str) -> bool:
    """Whether a row is one like `# Params` or `Δ over the baseline`."""
    return bool(PERHAPS_NO_SCORE.match(row_label))


def metric_origin(
    label: str, entry: ColumnEntry, table: Table, alone: bool, vocabulary: Vocabulary
) -> str:
    """How sure it is that a column holds its metric: `named`, `inherited` or `doubtful`.

    It is `heading` in a source's table of which a person has said nothing, as in a draft.
    A table's `metric` also reaches its columns of sizes and costs, which hold something else.
    """
    if entry.metric:
        return "named"
    if not table.metric:
        said = any(it.dataset or it.split or it.scoring for it in (entry, table))
        return "named" if said or not table.from_source else "heading"
    metric = vocabulary.metric_for(table.metric)
    if heading := read_heading(label, vocabulary)[0]:
        return "named" if heading == metric else "doubtful"
    if alone or entry.dataset or entry.split or entry.scoring or entry.factors:
        return "named"
    known = vocabulary.metrics.get(metric or "")
    contrary = known and known.direction == "higher" and LOWER_IS_BETTER.search(label)
    return "doubtful" if contrary or suggests(PERHAPS_NO_SCORE, label) else "inherited"
