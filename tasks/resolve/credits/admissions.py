"""Looks for the other changes of a comparison in the text around the sentence that credits one."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from tasks.extract.credits.wording import REMOVES
from tasks.extract.sentences import Sentence
from tasks.resolve.credits.accounts import Status
from tasks.resolve.credits.changes import Change
from tasks.resolve.credits.ties import Tie
from tasks.resolve.credits.wording import Abbreviations, Text

_BESIDE = 2
_MOST_DEFINITIONS = 200
_ADMITS = re.compile(
    r"\b(?:also|too|as well|not(?:e|ing)|however|but|al?though|together|both|differ\w*|confound\w*"
    r"|in addition|additionally|at the same time|simultaneous\w*|caveat|unlike|whereas|while"
    r"|alongside|along with|longer|larger|bigger|higher|more|cannot|partly|part of|instead of"
    r"|rather than|(?:doubl|increas|rais|switch|chang|extend)\w+)\b",
    re.IGNORECASE,
)
_DESCRIBES_A_RUN = re.compile(
    r"\b(?:use[sd]|trained|receive[sd]|was (?:run|given)|adds|we (?:use|train|add|remove|apply"
    r"|enable))\b",
    re.IGNORECASE,
)
_BUILDS_ON = re.compile(
    r"\b(?:further|then|on top|additionally|also|finally|subsequently|next|as well)\b",
    re.IGNORECASE,
)
_DEFINES = re.compile(
    r"\b(?:consist\w*|compris\w+|combin\w+|composed|bundl\w+|made up|we call|call(?:ed)? |denote\w*"
    r"|refers? to|stands for|includes?|couples|pairs|integrates|components|ingredients|parts)\b|:"
    r"|=",
    re.IGNORECASE,
)


class Admissions:
    """Marks the changes that a paper admits beside a credit, or defines as parts of one name."""

    def __init__(
        self, sentences: Sequence[Sentence], abbreviations: Abbreviations, tied: Collection[int]
    ) -> None:
        """`tied` has the positions of the sentences that credit a change themselves."""
        self._sentences = sentences
        self._abbreviations = abbreviations
        self._tied = tied

    def applied(self, tie: Tie, at: int) -> Tie:
        removes = bool(REMOVES.search(self._sentences[at].text))
        if not tie.is_confounded:
            return tie
        statuses, changes = dict(tie.account.statuses), list(tie.account.statuses)
        excused: dict[Change, Status] = {}
        for beside, admits, status in self._beside(tie, at):
            text = Text(beside, self._abbreviations)
            for change in text.named(changes, removes):
                # "The variant uses EMA" admits a change, and "The table lists the epochs" none.
                if (
                    admits
                    or change.is_switch
                    or text.has(change.before if removes else change.after)
                ):
                    excused.setdefault(change, status)
        if name := self._bundle_name(tie):
            for text in (it for it in self._definitions if _defines(it.text, name)):
                excused |= dict.fromkeys(text.named(changes), "bundled")
        for change in tie.account.having("uncredited"):
            if change in excused and change.source != "name":
                statuses[change] = excused[change]
        return replace(tie, account=replace(tie.account, statuses=statuses))

    def _beside(self, tie: Tie, at: int) -> Iterator[tuple[str, bool, Status]]:
        """The texts that may name a change, whether each has a word such as "also", and what
        becomes of a change that it names."""
        own = self._sentences[at]
        for other in range(max(0, at - _BESIDE), min(at + _BESIDE + 1, len(self._sentences))):
            sentence = self._sentences[other]
            if other == at or sentence.passage != own.passage:
                continue
            # "Adding B further raises it" keeps what the sentence before has added.
            if other < at and _BUILDS_ON.search(own.text):
                yield sentence.text, True, "shared" if other in self._tied else "admitted"
            elif other not in self._tied:
                yield from _if_admitting(sentence.text)
        printed = tie.table.loaded.printed
        notes = re.split(r"(?<=[a-z)])\. ", printed.caption or "")[1:] + printed.footnotes
        yield from (found for it in notes if it not in own.text for found in _if_admitting(it))

    def _bundle_name(self, tie: Tie) -> str | None:
        """The credited words, if they are a name: written with a capital, and short."""
        words = [it for it in tie.account.credit.split() if it.lower() not in ("our", "proposed")]
        name = " ".join(words[:2] if len(words) > 1 and words[1][0].isupper() else words[:1])
        return name if name != name.lower() or tie.account.guessed else None

    @cached_property
    def _definitions(self) -> list[Text]:
        found = [it.text for it in self._sentences if _DEFINES.search(it.text)]
        return [Text(it, self._abbreviations) for it in found[:_MOST_DEFINITIONS]]


def _if_admitting(text: str) -> Iterator[tuple[str, bool, Status]]:
    if _ADMITS.search(text):
        yield text, True, "admitted"
    elif _DESCRIBES_A_RUN.search(text):
        yield text, False, "admitted"


def _defines(text: str, name: str) -> bool:
    """As in "Name combines A and B", or "A and B, which we call Name"."""
    start = text.lower().find(name.lower())
    if start < 0:
        return False
    after = _DEFINES.search(text[start + len(name) : start + len(name) + 45])
    return bool(after or re.search(r"(?:call(?:ed)?|refer to|term|dub)\b", text[:start][-50:]))
