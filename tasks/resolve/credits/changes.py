"""What differs between two systems of a table."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tasks.resolve.label_spellings import bare_name
from tasks.resolve.names import level_key, spelling_key
from tasks.resolve.row_factors import Level, System
from tasks.resolve.row_factors.systems import Source

METHOD = "method"
"""The factor whose levels are the systems' names."""

_BUDGETS = ("epochs", "steps", "resolution", "data", "model", "batch")
_SIZE = re.compile(
    r"[-_ ]\(?((?:\d+x)?\d+(?:\.\d+)?[BbMmT]|(?i:tiny|small|base|medium|large|x+l))\)?(?!\w)"
)
_STEP = re.compile(r"\+|w/|with(?:out)? |no |[-−–] ?[^\W\d]", re.IGNORECASE)
_INDEX = re.compile(
    r"(?:(?:model|variant|exp\.?|run|config|system|setting|entry) ?)?"
    r"[(\[#]?(?:[a-z]?\d{1,2}|[a-z]|[ivx]{1,4})[)\].]?",
    re.IGNORECASE,
)


class Change(NamedTuple):
    """A factor whose level differs between two systems."""

    factor: str
    words: str
    """What the paper calls it."""
    before: str
    after: str
    source: Source | Literal["name", "size", "group"]
    """The last three are parts of the labels: the systems' names, a size in them, and the
    headings that they stand under."""
    kind: str | None = None
    sure: bool = True
    """Whether the table plainly shows it, and shows it to be a choice rather than a result."""
    table: str | None = None
    """The other table that shows it."""
    replaced: bool = False
    """Whether it is a technique that another takes the place of, as `GN` does that of `BN`."""

    @property
    def is_switch(self) -> bool:
        return {self.before, self.after} == {"false", "true"}

    @property
    def starts(self) -> bool:
        """Whether it is absent before."""
        return self.before in ("false", "none", "0")

    @property
    def ends(self) -> bool:
        return self.after in ("false", "none", "0")


def changes_between(baseline: System, treatment: System) -> list[Change]:
    """A factor that either system leaves unknown is no change."""
    changes = list(_of_labels(baseline, treatment))
    for factor in treatment.levels | baseline.levels:
        before, after = _level(baseline, treatment, factor), _level(treatment, baseline, factor)
        if before and after and level_key(before.value) != level_key(after.value):
            table = after.table or before.table
            changes.append(
                Change(
                    factor,
                    after.words,
                    before.printed or before.value,
                    after.printed or after.value,
                    "elsewhere" if table else after.source,
                    after.kind,
                    before.sure and after.sure and not table,
                    table,
                )
            )
    return [it for it in changes if not _repeats_a_column(it, changes)]


def _repeats_a_column(change: Change, changes: list[Change]) -> bool:
    """As the step `+ Head` does where the column `Query heads` changes too."""
    if change.source != "step":
        return False
    headings = (it.words.lower() for it in changes if it.source == "column")
    return any(re.search(rf"\b{re.escape(change.words.lower())}s?\b", it) for it in headings)


def own_name(system: System) -> str:
    """The name of the system, or of the one that its `+ X` starts from. Empty for a row number."""
    system = system.base or system
    name = bare_name(system.name)
    return "" if system.complete or _INDEX.fullmatch(name) else name


def _level(system: System, other: System, factor: str) -> Level | None:
    if level := system.levels.get(factor):
        return level
    theirs = other.levels[factor]
    if theirs.source == "brackets" and other.base is system and theirs.kind in _BUDGETS:
        return theirs._replace(value="not given", sure=False)
    if theirs.source != "step" or theirs.is_off:
        return None
    # The row that `+ ScaleNorm` or `with K=4` starts from has some other level.
    if other.base is system:
        return theirs._replace(value="false" if theirs.value == "true" else "none", printed=None)
    return None


def _of_labels(baseline: System, treatment: System) -> Iterator[Change]:
    before, after = own_name(baseline), own_name(treatment)
    sizes = [" ".join(_SIZE.findall(it)) for it in (before, after)]
    if all(sizes):
        before, after = _SIZE.sub("", before), _SIZE.sub("", after)
        if sizes[0].lower() != sizes[1].lower():
            yield Change("size", "size", sizes[0], sizes[1], "size", "size", sure=False)
    if spelling_key(before) != spelling_key(after):
        yield Change(METHOD, "system", before, after, "name", sure=False)
    if baseline.group != treatment.group:
        ours, theirs = treatment.group, baseline.group
        before = ", ".join(it for it in theirs if it not in ours and not _INDEX.fullmatch(it))
        after = ", ".join(it for it in ours if it not in theirs and not _INDEX.fullmatch(it))
        if before and after:
            yield Change("group", "group of rows", before, after, "group", sure=False)


def is_step(name: str) -> bool:
    return bool(_STEP.match(name))
