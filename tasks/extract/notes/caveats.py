"""Finds the caveats that a note has already put on a claim."""

import re
from collections.abc import Collection, Iterator, Sequence

from tasks.extract.notes.claim_sentences import CAVEAT
from tasks.extract.notes.passages import Paragraph, plain, word_set

_STRUCK_OUT = re.compile(r"~~.*?~~", re.DOTALL)
_SEVERAL = r"(?:two|three|four|five|several|multiple|many|\d+|more than one)"
# By check. Each also matches the caveat that the check's own repair writes.
_WORDINGS = {
    "confounded_comparison": rf"{_SEVERAL} (?:things?|changes?|factors?|variables?)\b"
    r"(?: \w+){0,2} (?:at (?:once|a time|the same time)|together|simultaneously|differ)"
    rf"|\b(?:chang|swap|var|bundl|mix)\w+ {_SEVERAL} (?:things?|changes?|factors?|variables?)\b"
    r"|(?<!no )(?<!not )(?<!un)confound|conflat|\barms differ in\b|\bapples.to.oranges",
    "fragile_effect": r"\brevers|\bflips?\b|turns? (?:a)?round|other way|\bopposite\b|not robust"
    r"|(?:\bnot|n['’]t) (?:hold|carry over|transfer|generali[sz]e)|\bholds only\b",
    "within_noise": r"within (?:\w+ ){0,3}(?:noise|error|spread|variance|deviation)"
    r"|\b(?:not|in)\W?(?:statistically )?significant|(?:intervals|error bars) overlap",
    "incomparable_protocol": r"\barms differ in (?:dataset|scoring|split)"
    r"|\b(?:not|in)\W?(?:directly )?comparable|\bdifferent (?:splits?|test sets?|scoring)",
    "rerun_disagrees": r"\bre-?r[au]n|\breplicat|\breproduc|\bre-?implement",
    "effect_reversed": r"\bis reversed\b|\b(?:re-?run|replication)\b[^.]{0,80}\bopposite\b",
}
# A long note says this of many things, so it counts only where the text speaks of the claim.
_DOES_NOT_ISOLATE = re.compile(
    r"(?:\bnot|n['’]t|\bnever|\bcannot|\bno \w+)(?: [\w-]+){0,3} (?:isolat|disentangl|separat"
    r"|attribut|controlled|like.for.like|apples.to.apples|clean (?:ablation|comparison)"
    r"|fair comparison|the only (?:change|difference))",
    re.IGNORECASE,
)
_THE_CLAIM = re.compile(
    r"\b(?:the|this|that) (?:comparison|gain|number|figure|table)\b", re.IGNORECASE
)
_PATTERNS = {check: re.compile(it) for check, it in _WORDINGS.items()}
# A text needs one of these to match, and looking for them is twenty times as quick.
_SIGNS = {
    "confounded_comparison": word_set("thing change factor variable confound conflat arms apples"),
    "fragile_effect": word_set(
        "revers flip round way opposite robust hold carry transfer generali"
    ),
    "within_noise": word_set("within significant overlap"),
    "incomparable_protocol": word_set("arms comparable different"),
    "rerun_disagrees": word_set("rer re-r replicat reproduc implement"),
    "effect_reversed": word_set("reversed opposite"),
}


CHECKS = frozenset(_WORDINGS)


class Caveats:
    """A note's paragraphs, split into what they say and the caveats that repairs added."""

    def __init__(self, paragraphs: Sequence[Paragraph]) -> None:
        self._parts = [
            [plain(it) for it in CAVEAT.split(_STRUCK_OUT.sub(" ", paragraph.text))]
            for paragraph in paragraphs
        ]
        self._answered: dict[str, list[str]] = {}

    def texts_about(
        self, own: Collection[int], of_others: Collection[int], quote: str
    ) -> Iterator[tuple[str, bool]]:
        """The texts that may qualify a claim, and whether each stands beside it.

        `own` and `of_others` are the paragraphs that make this claim and other claims. What one
        of the latter says is taken to be about its own claim, as is a caveat on other words.
        """
        for at, (before, *caveats) in enumerate(self._parts):
            if at in own or at not in of_others:
                yield before, at in own
            for words, caveat in zip(caveats[::2], caveats[1::2], strict=True):
                if at in own or words.replace("\\", "") == quote:
                    yield caveat, True

    def checks_answered(self, text: str) -> list[str]:
        """The checks whose kind of finding the text concedes."""
        if text not in self._answered:
            lower = text.lower()
            self._answered[text] = [
                check
                for check, pattern in _PATTERNS.items()
                if any(it in lower for it in _SIGNS[check]) and pattern.search(lower)
            ]
        return self._answered[text]


def denies_isolating(text: str, is_beside: bool, words: Collection[str]) -> bool:
    """Whether it says that the comparison isolates nothing. `words` are those of the claim."""
    is_about = is_beside or any(it.lower() in text.lower() for it in words)
    return bool((is_about or _THE_CLAIM.search(text)) and _DOES_NOT_ISOLATE.search(text))
