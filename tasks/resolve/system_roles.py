"""Tells which systems a paper means by "our model" and by "the baseline"."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal

from quality.labels import LABEL_JOINER
from tasks.extract.sentences import Sentence
from tasks.resolve.label_spellings import Sureness, bare_name
from tasks.resolve.loaded_tables import LoadedTable

Role = Literal["own", "baseline"]

_MOST_OWN_ROWS = 4
_SYSTEM = r"(?:model|method|approach|system|framework|technique|algorithm|architecture|network)"
_OWN_WORDS = re.compile(
    rf"\b(?:(?:our|the proposed)(?: (?:proposed|new|own|full|final|best))* {_SYSTEM}(?:e?s)?"
    r"|ours|our results?|we(?= (?:\w+ly |also |still )?"
    r"(?:achieve|obtain|outperform|surpass|reach|get|beat|attain|score|improve)))\b",
    re.IGNORECASE,
)
_BASELINE_WORDS = re.compile(rf"\bbaselines?(?: {_SYSTEM}(?:e?s)?)?\b", re.IGNORECASE)
_OWN_LABEL = re.compile(r"\b(?:ours?|proposed|this (?:work|paper))\b", re.IGNORECASE)
_NOT_OWN_LABEL = re.compile(r"\b(?:re-?)?impl|\brepro|\bre-?run|\bruns?\b|baseline", re.IGNORECASE)
_BASELINE_LABEL = re.compile(r"\bbaselines?\b", re.IGNORECASE)
_INTRODUCED = re.compile(
    r"\b[Ww]e (?:\w+ )?(?:propose|introduce|present)\b(?:[^.;]{0,120}?(?:\b(?:called|named|dubbed"
    r"|termed) |\((?=[\w-]+\)))| (?:the )?)([A-Z][\w+-]*(?: [A-Z\d][\w.+-]*)*)"
)
_OUR_NAME = re.compile(
    rf"\b(?:[Oo]ur|[Tt]he(?= proposed))(?: proposed)?(?: {_SYSTEM},?)? \(?([A-Z][\w+-]*)"
    rf"(?= {_SYSTEM}\b|[),]| (?:achiev|outperform|obtain|perform))(?!\S* (?:baseline|impl))"
)
_OUR_KIND = re.compile(rf"\b[Oo]ur(?= (?:(?!baseline|re-?impl)[\w-]+ ){{1,2}}{_SYSTEM}(?:e?s)?\b)")
_CITES = re.compile(r"\bet al\b|[a-z],? \( ?(?:19|20)\d\d[a-z]? ?\)|\[\d+\]")
_NOT_A_PROPOSAL = re.compile(
    r"baseline|human|oracle|bound|random|majority|av(?:g|erage)|total", re.I
)


@lru_cache(maxsize=2**6)
def role_words(text: str) -> list[tuple[int, int, Role, Sureness]]:
    kinds: list[tuple[re.Pattern[str], Role, Sureness]] = [
        (_OWN_WORDS, "own", Sureness.SHORTENED),
        (_OUR_KIND, "own", Sureness.FRAGMENT),
        (_BASELINE_WORDS, "baseline", Sureness.SHORTENED),
    ]
    return [(*it.span(), role, sure) for words, role, sure in kinds for it in words.finditer(text)]


def own_names(labels: Iterable[str], title: str | None, sentences: Sequence[Sentence]) -> list[str]:
    """What the paper may call its own system, the surest first."""
    lasts = (it.rpartition(LABEL_JOINER)[2] for it in labels)
    names = [bare_name(it) for it in lasts if is_marked_own(it)]
    if title and ":" in title:
        names.append(title.partition(":")[0])
    names += [found[1] for it in sentences if (found := _INTRODUCED.search(it.text))]
    return names + [name for it in sentences for name in _OUR_NAME.findall(it.text)]


def baseline_labels(labels: Iterable[str]) -> tuple[str, ...]:
    """Those that say "baseline", leaving out those like `Baseline + X` if any is plain."""
    named = [it for it in labels if _BASELINE_LABEL.search(it)]
    return tuple([it for it in named if not re.search(r"\+|\bw/|\bwith", it)] or named)


def is_marked_own(label: str) -> bool:
    levels = label.split(LABEL_JOINER)
    marked = [at for at, it in enumerate(levels) if _OWN_LABEL.search(it)]
    return bool(marked) and not any(map(_NOT_OWN_LABEL.search, levels[marked[0] :]))


def after_cited_rows(table: LoadedTable) -> tuple[str, ...]:
    rows = [it for it in table.grid.rows if it.label in table.cells]
    cited = [at for at, it in enumerate(rows) if it.cites or _CITES.search(it.label)]
    if not cited or 2 * len(cited) <= cited[-1]:
        return ()
    last = [it.label for it in rows[cited[-1] + 1 :]]
    if len(last) > _MOST_OWN_ROWS or any(map(_NOT_A_PROPOSAL.search, last)):
        return ()
    return tuple(last)
