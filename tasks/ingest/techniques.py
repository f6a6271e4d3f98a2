"""Which techniques a text names, and which one a practice recommends."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from itertools import islice

from tasks.ingest.passages import Paragraph, plain
from tasks.project.levels import name_key
from tasks.project.vocabulary import Vocabulary

# Names that prose uses and tables do not. As spellings, they would rename users' own levels.
_ALSO_CALLED = {
    "QK normalization": "QKNorm",
    "root mean square normalization": "RMSNorm",
    "root mean square layer normalization": "RMSNorm",
    "pre-LayerNorm": "PreNorm",
    "pre-layer normalization": "PreNorm",
    "post-LayerNorm": "PostNorm",
    "post-layer normalization": "PostNorm",
    "rotary embedding": "RoPE",
    "rotary position embedding": "RoPE",
    "rotary positional embedding": "RoPE",
}
# In a sentence or a title, these are as likely to mean something else.
_EVERYDAY_WORDS = ("rotary", "sinusoidal", "Xavier", "inverse square root", "relative bias")
# A name this short counts in its own capitals only: RoPE is no rope.
_LONGEST_ACRONYM = 5

_TOKEN = re.compile(r"[^\W_]+")
_GAP = r"[-\s‐-―_*`]{0,3}"
_ADOPTS = re.compile(
    r"(?:(?:always )?(?:use|prefer|adopt|apply|choose|switch to|default to|train with)"
    r"|replace .+? (?:with|by)) (?:the |an? )?",
    re.IGNORECASE,
)
_REJECTS = re.compile(
    r",? (?:instead of|rather than|in place of|where you would|over|not|without) .*", re.IGNORECASE
)
# Words after a technique's name that do not narrow the advice to a setting.
_ANYWHERE = re.compile(
    r"(?: (?:placement|layers|blocks|residuals?|connections|activations?|everywhere|by default"
    r"|(?:in|for) (?:deep )?(?:transformers|networks|models)))+$",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r".*\(([^()]+)\)")
_ENDING = re.compile(r"(?:i[sz]ation|i[sz]ing|i[sz]e|ies|ys?|s)$")


class Techniques:
    """Each is known by the vocabulary's first spelling of it."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        spellings = {it: it for it in vocabulary.spellings} | _ALSO_CALLED
        self._names = {
            name_key(spelling): names[0]
            for spelling, known in spellings.items()
            if (names := self.of_factors(vocabulary.settings_for(known)))
        }
        in_text = [it for it in spellings if name_key(it) in self._names]
        by_key = {name_key(it): it for it in in_text if it not in _EVERYDAY_WORDS}
        self._patterns = {key: _pattern(key, it) for key, it in by_key.items()}
        stemmed = [(self._names[key], _stems(it)) for key, it in by_key.items()]
        self._long_names = [(name, stems) for name, stems in stemmed if len(stems) > 2]

    def of_factors(self, factors: Mapping[str, str | None]) -> list[str]:
        known = self._vocabulary.display_names
        return [name for it, level in factors.items() if (name := known.get((it, level or "")))]

    def first_spelling(self, name: str) -> str:
        """A name that the vocabulary lacks stays as it is."""
        return self._known(name) or name

    def named_in(self, text: str) -> list[tuple[str, range]]:
        """Where names overlap, the longest counts: Pre-LN is no mention of LN."""
        squeezed = "".join(text.lower().split()).replace("-", "").replace("isation", "ization")
        squeezed = squeezed if squeezed.isascii() else name_key(squeezed)
        found = sorted(
            (it.start(), -it.end(), self._names[key])
            for key in filter(squeezed.__contains__, self._patterns)
            for it in self._patterns[key].finditer(text)
        )
        named: list[tuple[str, range]] = []
        for start, negated_end, name in found:
            if not named or start >= named[-1][1].stop:
                named.append((name, range(start, -negated_end)))
        return named

    def recommended(self, title: str, paragraphs: list[Paragraph]) -> str | None:
        """The technique that a practice is about adopting. "Raise RoPE's base" adopts none."""
        title = re.sub(r"^[A-Z]+-\w+: ", "", plain(title)).rstrip(".")
        advice = _REJECTS.sub("", title)
        if adopted := self._adopted(advice) or self._labelled(title, advice):
            return self.first_spelling(adopted)
        # A technique that the title names in passing is the setting of some other advice.
        in_passing = {name for name, _ in self.named_in(title)}
        candidates = (*self._introduced(paragraphs), *self._described(advice, paragraphs))
        return next((name for name in candidates if name not in in_passing), None)

    def _known(self, name: str) -> str | None:
        key = name_key(name).replace("isation", "ization")
        return self._names.get(key) or self._names.get(key.removesuffix("s"))

    def _adopted(self, advice: str) -> str | None:
        """As in "Use pre-norm". It need not be in the vocabulary, since keywords may have it."""
        if not (verb := _ADOPTS.match(advice)):
            return None
        adopted = _ANYWHERE.sub("", advice[verb.end() :])
        if verb[0].lower().startswith("prefer"):
            adopted = adopted.partition(" to ")[0]
        return None if "(" in adopted else adopted

    def _labelled(self, title: str, advice: str) -> str | None:
        """As in "Pre-norm", "Pre-norm: normalize first" and "Normalize first (pre-norm)"."""
        labels = [_ANYWHERE.sub("", advice)]
        if bracketed := _BRACKETED.fullmatch(title):
            labels.append(bracketed[1])
        if known := next(filter(None, map(self._known, labels)), None):
            return known
        label, _, gloss = title.partition(": ")
        name = self._known(label)
        return name if name and not _is_tuning(gloss) else None

    def _introduced(self, paragraphs: list[Paragraph]) -> list[str]:
        """By the summary's "Pre-LN: normalize …", or by the body's first words, "Use Pre-LN"."""
        summaries = [it for it in paragraphs if it.text.startswith("summary:")]
        body = (
            it for it in paragraphs if not re.match(r"\s*#|[a-z_]+:", it.text) and it.own.strip()
        )
        openings = [it for each in summaries for it in each.assertions()]
        openings += [it for each in islice(body, 1) for it in each.assertions()[:1]]
        names = []
        for text in (plain(it.own).rstrip(".") for it in openings):
            label, colon, gloss = text.partition(": ")
            adopted = self._adopted(_REJECTS.sub("", label))
            names.append(self._known(adopted or (label if colon and not _is_tuning(gloss) else "")))
        return [name for name in names if name]

    def _described(self, advice: str, paragraphs: list[Paragraph]) -> list[str]:
        """The one that it names most, if its title spells that name out in other words."""
        stems = set(_stems(advice))
        spelled_out = {name for name, its in self._long_names if stems.issuperset(its)}
        if not spelled_out:
            return []
        text = " ".join(it.own for each in paragraphs for it in each.assertions())
        counts = Counter(name for name, _ in self.named_in(text))
        return [name for name, _ in counts.most_common(1) if name in spelled_out]


@lru_cache(maxsize=1)
def techniques_of(vocabulary: Vocabulary) -> Techniques:
    return Techniques(vocabulary)


def _pattern(key: str, spelling: str) -> re.Pattern[str]:
    if len(key) <= _LONGEST_ACRONYM and spelling[1:] != spelling[1:].lower() and spelling.isalnum():
        return re.compile(rf"{spelling}\b(?<!\w{spelling})")
    letters = _GAP.join("[sz]" if it == "z" else re.escape(it) for it in key)
    return re.compile(rf"(?<![^\W_]){letters}s?(?![^\W_])", re.IGNORECASE)


def _stems(text: str) -> list[str]:
    return [_ENDING.sub("", word) for word in _TOKEN.findall(text.lower())]


def _is_tuning(gloss: str) -> bool:
    """After "RoPE:" may come what RoPE is, or how to set it."""
    return bool(
        re.search(r"\d|^(?:set|raise|lower|tune|keep|use|init|do|never|avoid|in|de)", gloss, re.I)
    )
