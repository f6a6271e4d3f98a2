"""Says of each change between two systems whether a sentence credits it, or how it is excused."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from tasks.extract.credits import Phrase, StatedCredit
from tasks.resolve.credits.changes import Change, is_step
from tasks.resolve.credits.wording import Abbreviations, Text
from tasks.resolve.row_factors.headings import KINDS
from tasks.resolve.row_factors.labels import OURS

Status = Literal["credited", "shared", "admitted", "bundled", "follows", "uncredited"]

_OWN = re.compile(
    r"^(?:we|ours)$|\b(?:our|the proposed|proposed)(?: (?:proposed|new|own))? (?:model|method"
    r"|approach|technique|algorithm|network|agent|system|framework)\b",
    re.IGNORECASE,
)
BUNDLE = re.compile(
    r"\b(?:both|together|jointly|combin\w+|all|everything|full|final|complete|whole|best|recipe"
    r"|pipeline|package|bundle|protocol|programme|regimen|optimi[sz]ed|two|three|four|five|these"
    r"|changes|components|modules|techniques|tricks|improvements|modifications|conditions"
    r"|designs)\b",
    re.IGNORECASE,
)
_AND = re.compile(r",? (?:and|plus|&|\+|as well as|(?:along|together|combined|coupled) with) |, ")
_JOINTLY = re.compile(r"\b(?:both|together|jointly|combin\w+|conjunction)\b", re.IGNORECASE)
_JOINED = re.compile(r"(?:\b(?:and|plus|alongside|as well as|on top of)\b|[+&])(?=([^,;]{1,60}))")
_REFERENCE_ROW = re.compile(
    r"\b(?:baseline|(?<![-(])base|vanilla|control|placebo|standard|default|plain|none|original"
    r"|usual|sham|untreated|scratch)\b",
    re.IGNORECASE,
)
_DESCRIPTION = re.compile(
    r"\b(?:(?:full|complete|final)(?= model| system| method| agent| recipe|$)|ablat\w+|variant"
    r"|intervention|treatment|treated|experimental|improved|modified|enhanced|new)\b",
    re.IGNORECASE,
)
# Any method can be given these, so none is a part of a method unless the paper says so.
_RESOURCE = re.compile(
    r"\b(?:extra|external|additional|pre-?train\w*|ensembl\w+|tta|test-time|multi-?scale|ms|ema|lm"
    r"|language model|distill\w*|kd|long\w*|larger?|re-?rank\w*|oracle|beam)\b",
    re.IGNORECASE,
)
_ANY_METHODS_SETTING = re.compile(r"shot|warm|dropout|decay|ensemble|smoothing", re.IGNORECASE)


@dataclass(frozen=True)
class Account:
    """What a sentence makes of the changes between two systems."""

    credit: str
    """Its words for what it credits."""
    statuses: dict[Change, Status]
    plain: bool
    """Whether it plainly credits a change, rather than comparing two systems as wholes."""
    guessed: bool = False
    """Whether its words name none of the changes, and are taken to mean one of them."""
    unnamed: bool = False
    """The same, or it credits them all as "both" or "the full recipe"."""

    def having(self, status: Status) -> list[Change]:
        return [change for change, it in self.statuses.items() if it == status]


class Credit:
    """A sentence that may credit a change, ready to be set against many pairs of systems."""

    def __init__(self, stated: StatedCredit, text: str, abbreviations: Abbreviations) -> None:
        self.stated = stated
        self.text = Text(text, abbreviations)
        self._abbreviations = abbreviations

    @cached_property
    def phrases(self) -> list[tuple[Phrase, Text]]:
        return [(it, Text(it.words, self._abbreviations)) for it in self.stated.phrases]

    def account(self, changes: Sequence[Change], has_ticks: bool, is_own: bool) -> Account | None:
        """None if it credits none of the changes. `is_own` is about the treatment."""
        removes = self.stated.removes
        named = self.text.named(changes, removes)
        name = next((it for it in changes if it.source == "name"), None)
        factors = [it for it in changes if it is not name and it.source != "group"]
        for phrase, text in sorted(self.phrases, key=lambda it: it[0].cue != "change"):
            in_phrase = text.named(changes, removes)
            credited = [it for it in text.credits(changes, removes) if it in factors]
            # In "Name-7B improves", the size is a part of the name.
            if credited and not (name in in_phrase and all(it.source == "size" for it in credited)):
                is_whole = name in in_phrase or phrase.cue == "comparison"
                statuses = self._statuses(changes, credited, named, has_ticks or is_whole)
                if name in in_phrase and phrase.cue != "change" and is_own:
                    _bundle(statuses)
                _excuse_unmatched(statuses, phrase, len(in_phrase))
                # A column Experts beside the tick MoE belongs to "mixture of experts".
                own = (
                    it for it in changes if it.kind in ("shape", "number") and text.has(it.words)
                )
                statuses |= {it: "follows" for it in own if statuses[it] != "credited"}
                are_variants = not name or only_describes(name) or _is_other_size(name)
                plain = phrase.cue == "change" or are_variants or (has_ticks and not is_whole)
                return Account(phrase.words, statuses, plain)
        # In a wording that is not known, a technique that the sentence names is what it credits.
        switches = [
            it
            for it in named
            if it in factors and (it.starts or it.ends) and it.before != "0"
            if self.text.has(it.words) or (not it.is_switch and self.text.has(it.after))
        ]
        if switches and self.stated.amounts:
            statuses = self._statuses(changes, switches, named, has_ticks or name in named)
            if name and name in named and is_own:
                _bundle(statuses)
            return Account(switches[0].words, statuses, plain=True)
        for phrase, text in self.phrases:
            if name and (name in text.credits(changes) or (is_own and _OWN.search(phrase.words))):
                return self._of_a_name(changes, name, named, phrase, is_own)
        return self._guess(changes, named, has_ticks)

    def _statuses(
        self,
        changes: Sequence[Change],
        credited: Sequence[Change],
        named: Sequence[Change],
        ignores_names: bool,
    ) -> dict[Change, Status]:
        statuses: dict[Change, Status] = {}
        for change in changes:
            if change in credited:
                statuses[change] = "credited"
            elif (
                change.source == "name"
                and not _is_other_size(change)
                and (ignores_names or only_describes(change))
            ) or _follows(change, credited):
                statuses[change] = "follows"
            elif change in named and change.source != "name":
                statuses[change] = "shared" if self._shares_credit(change) else "admitted"
            else:
                statuses[change] = "uncredited"
        return statuses

    def _shares_credit(self, change: Change) -> bool:
        """Whether a change that it names is given some of the credit, and not only mentioned."""
        return bool(_JOINTLY.search(self.text.text)) or any(
            it.named([change], self.stated.removes) for it in self._sharing
        )

    @cached_property
    def _sharing(self) -> list[Text]:
        joined = (Text(it[1], self._abbreviations) for it in _JOINED.finditer(self.text.text))
        return [*(text for _, text in self.phrases), *joined]

    def _of_a_name(
        self,
        changes: Sequence[Change],
        name: Change,
        named: Sequence[Change],
        phrase: Phrase,
        is_own: bool,
    ) -> Account:
        """The sentence credits a row by its name, which may stand for several ticks."""
        statuses = self._statuses(changes, [name], named, ignores_names=False)
        switches = [it for it in changes if it.is_switch]
        is_one_technique = len(switches) == 1 and not is_own and not _DESCRIPTION.search(name.after)
        if BUNDLE.search(phrase.words):
            _bundle(statuses, everything=True)
        elif not (is_one_technique and (phrase.cue == "change" or is_step(name.after))):
            _bundle(statuses)
        _excuse_unmatched(statuses, phrase, 1)
        is_against_rival = not (
            _REFERENCE_ROW.search(name.before) or name.before in name.after or is_step(name.after)
        )
        if phrase.cue == "comparison" and is_against_rival:
            # That one system beats another is true whatever else they differ in.
            statuses = {it: _unless_elsewhere(it, status) for it, status in statuses.items()}
        plain = phrase.cue == "change" or (
            phrase.cue == "cause" and not (is_against_rival and is_own)
        )
        return Account(phrase.words, statuses, plain)

    def _guess(
        self, changes: Sequence[Change], named: Sequence[Change], has_ticks: bool
    ) -> Account | None:
        """Words that match no heading may mean the one technique in which the rows differ."""
        phrase = next((it for it in self.stated.phrases if it.cue != "comparison"), None)
        techniques = [it for it in changes if it.is_switch or (it.starts and it.kind == "choice")]
        names = [it for it in changes if it.source == "name"]
        are_rivals = names and not has_ticks and not only_describes(names[0])
        if not (phrase and (techniques or names)) or are_rivals:
            return None
        meant = [it for it in techniques if not _RESOURCE.search(it.words)] or names or techniques
        statuses = self._statuses(changes, meant, named, has_ticks)
        if is_bundle := bool(BUNDLE.search(phrase.words)):
            _bundle(statuses, everything=True)
        _excuse_unmatched(statuses, phrase, 1)
        return Account(phrase.words, statuses, plain=True, guessed=not is_bundle, unnamed=True)


def _unless_elsewhere(change: Change, status: Status) -> Status:
    is_left = status in ("uncredited", "admitted")
    return "bundled" if is_left and change.source != "elsewhere" else status


def _is_other_size(name: Change) -> bool:
    """As ResNet-101 is of ResNet-50."""
    before, after = (
        re.fullmatch(r"([A-Z][A-Za-z]{2,})-(\d{2,3})", it) for it in (name.before, name.after)
    )
    return bool(before and after and before[1] == after[1])


def only_describes(name: Change) -> bool:
    """Whether names such as `Baseline` and `Ours` are all that differs, and no two models."""
    return any(
        not it
        or is_step(it)
        or OURS.search(it)
        or _REFERENCE_ROW.search(it)
        or _DESCRIPTION.search(it)
        for it in (name.before, name.after)
    ) or (name.before in name.after or name.after in name.before)


def _bundle(statuses: dict[Change, Status], everything: bool = False) -> None:
    for change, status in statuses.items():
        is_part = (change.is_switch or change.kind == "choice") and not _RESOURCE.search(
            change.words
        )
        if status in ("uncredited", "admitted") and (everything or is_part):
            statuses[change] = "bundled"


def _excuse_unmatched(statuses: dict[Change, Status], phrase: Phrase, matched: int) -> None:
    """In "X and stronger regularization", the second part may be any change that is left."""
    left = [change for change, it in statuses.items() if it == "uncredited" and change.sure]
    if len(left) <= len(_AND.split(phrase.words)) - matched:
        statuses.update(dict.fromkeys(left, "shared"))


def _follows(change: Change, credited: Sequence[Change]) -> bool:
    """Whether a credited change brings it along, as more data brings more steps."""
    if change.kind in KINDS and any(it.kind in KINDS[change.kind].follows for it in credited):
        return True
    if change.kind in ("epochs", "steps") and any("stop" in it.words.lower() for it in credited):
        return True
    if change.source == "size":
        return any(it.kind in ("model", "shape") for it in credited)
    if change.is_switch:
        return change.replaced and any(it.is_switch and it.starts for it in credited)
    # A dose or a rank is a setting of the technique that is brought in.
    begins = any(it.starts or it.source == "name" for it in credited)
    is_its_own = (
        change.kind in ("dose", None)
        or any(it.words[:4].lower() in change.words.lower() for it in credited)
        or (change.kind == "number" and not _ANY_METHODS_SETTING.search(change.words))
        or "teacher" in change.words.lower()
    )
    return begins and change.before in ("0", "none") and is_its_own
