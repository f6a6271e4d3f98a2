"""Reads one part of a label, such as `GSM8K (8-shot, acc) ↑`, without looking at its table."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from tasks.resolve.datasets import language_named
from tasks.resolve.metrics import Direction, Metric, metric_named, metrics_in
from tasks.resolve.names import without_citation
from tasks.resolve.vocabulary import Vocabulary

_COUNTS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
SHOTS = re.compile(
    rf"(?<![\w.,/–-])(\d{{1,4}}|{'|'.join(_COUNTS)})[- ]?shots?\b|\bshots? ?[=:] ?(\d{{1,4}})\b",
    re.IGNORECASE,
)
_YEAR = r"(?:19|20)\d\d[a-z]?"
_AUTHOR = r"[A-Z][^\W\d_]+(?:-[^\W\d_]+)?"
_CITATION = re.compile(
    rf"""[(\[][^()\[\]]*(?:\bet\ al\b|[^\W\d_],?\ \(?{_YEAR}\b)[^()\[\]]*(?:\([^()]*\))?[)\]]
    |(?<=\S)\ {_AUTHOR}\ (?:et\ al\.?|(?:and|&)\ {_AUTHOR}),?
        \ ?[(\[]?(?:{_YEAR}|\d{{1,3}}(?=\]))[)\]]?
    |(?<=\S)\ {_AUTHOR}\ et\ al\.?|\[[\d,;–\ -]*\]|\[[A-Za-z^+]+\d\d[a-z]?\]
    |\ \({_YEAR}\)""",
    re.VERBOSE,
)
_ONLY_AUTHORS = re.compile(
    rf"[A-Z][a-z]+(?: et al\.?|(?:, [A-Z]\w+)*,? (?:and|&) [A-Z]\w+)? \({_YEAR}\)"
)
_MARKS = re.compile(
    r"^(?:\((?:\d\d?|[a-h])\)|\d\d?\.|[·•↳]) (?=\S)"
    r"| #\d+$|\^?[*†‡∗⋆§¶♠♣♦♥◇♢♡⋄★]+|\^?(?:\([↑↓⇑⇓]\)|[↑↓⇑⇓])"
    r"|\(\s*(?:in )?%\s*\)|\[%\]"
)
_OURS = re.compile(
    r"[(\[]\s*(?:ours?|proposed|this (?:work|paper))\s*[)\]]|(?<=\()ours?[,;] |[,;] ours(?=\))"
    r"|^ours?\b:?(?: (?:method|model|approach|system)\b)?|[ -]ours$"
    r"|^(?:proposed(?: method| model)?|this (?:work|paper))\b",
    re.IGNORECASE,
)
_BRACKETS = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]")
_EMPTY_BRACKETS = re.compile(r"[(\[][\s,;%]*[)\]]|\(N/A\)")
_SPLIT = re.compile(
    r"(?:(?P<dev>dev(?:elopment)?|val(?:id(?:ation)?)?)|(?P<test>test(?:ing)?)|(?P<train>train))"
    r"\.?(?: (?:set|split|data))?",
    re.IGNORECASE,
)
# A unit, or a way of prompting. Neither makes another dataset of the name beside it.
_ASIDE = re.compile(
    r"%|in %|score|cot|w/ cot|greedy|db|m?s|sec|[kmg]i?b|[kmbg]|[x×] ?1[\d^-]+"
    r"|avg\.?|average|mean|± ?[\d.]+%?|",
    re.IGNORECASE,
)
_AVERAGE = re.compile(r"(?:avg|ave|average[ds]?|mean|overall|all|total)\b", re.IGNORECASE)
_SIZE = re.compile(r"[~∼]?(?:\d+ ?[x×] ?)?\d+(?:\.\d+)? ?[BMT]", re.IGNORECASE)
_LEVEL = re.compile(
    r"[~∼<>≤≥]?[\d.,/:×x^e–-]*\d[^\W\d_]?%?(?: \w+| \(.*\))?"
    r"|[^\s,(]+(?: [^\s,(]+)?? ?[=<>≤≥] ?[-\d.].*"
)
_CHANGE = re.compile(r"[+−–]|-(?=\s*[^\W\d_])|(?:w/o?|w\.o?\.?|with|without|no)\s", re.IGNORECASE)
_METHOD_WORD = re.compile(
    r"\b(?:baselines?|vanilla|oracle|sota|fine-?tun\w+|sft|dpo|ppo|rlhf|q?lora|rag|base model"
    r"|ensemble|w/o?|et al)\b|^(?:random|human|supervised|majority)(?![\w-]| eval)"
    r"|(?-i:[a-z](?:Net|former|BERT|GPT|GAN|LM))\b|\w \+ \w|[a-z\d][- ]\d+(?:\.\d)?b\b"
    r"|\b(?:[CRG]NN|LSTM|GRU|MLP|SVM|GCN|GAT|XGBoost|Transformer|BM25|SGD|AdamW?|U-?Net)\b",
    re.IGNORECASE,
)
_NAMES_METRIC = re.compile(
    r"\b(?:rate|ratio|scores?|error|accuracy|acc|recall|precision|distance|similarity|loss)\b"
    r"(?!-)|@\d"
    r"|^(?:\w{3,}ness|fluency|coherence|consistency|relevance|diversity|novelty|coverage|validity)$",
    re.IGNORECASE,
)
_PROMPTING = re.compile(
    r"(?:(?:w/o?|with(?:out)?|no|\+) ?)?(?:cot(?:[- +]+sc)?|chain[- ]of[- ]thoughts?|pot|icl"
    r"|self-consistency|few-?shots?|standard|direct)(?: prompt(?:ing)?)?",
    re.IGNORECASE,
)
_PERCENT_OF = re.compile(r"(\S+) % ?([^\W\d_].*)")
_WORD_GAP = re.compile(r"[\s_]+|(?<=\w)-(?=\w)")
_CLEAR_METRICS = ("ap", "err", "win", "r-1", "r-2", "r-l")
_MOST_WORDS = 4


@dataclass(frozen=True)
class Part:
    """What one level of a label says, as far as the catalogue can tell."""

    text: str
    plain: str
    """Without citations, marks, shots and "ours". This is what would name a system."""
    name: str
    """Also without its metric, split and unit. This is what would name a dataset."""
    system: str | None = None
    dataset: str | None = None
    metric: Metric | None = None
    shots: int | None = None
    split: str | None = None
    arrow: Direction | None = None
    languages: str | None = None
    """A language's code, or a pair such as `en-de`."""
    is_called_dataset: bool = False
    """Only the paper's wording makes `dataset` one. The catalogue does not have it."""
    is_ours: bool = False
    like_system: bool = False
    """It names a known model or family, a common method, or a change to another row."""

    @cached_property
    def is_size(self) -> bool:
        return bool(_SIZE.fullmatch(self.plain))

    @cached_property
    def is_level(self) -> bool:
        """It is the value of a setting, as `0.1`, `k=3` and `8 layers` are."""
        return not (self.dataset or self.system) and bool(_LEVEL.fullmatch(self.name))

    @cached_property
    def is_change(self) -> bool:
        return bool(_CHANGE.match(self.plain))

    @cached_property
    def is_prompting(self) -> bool:
        """It is a way of prompting a model, and so neither a model nor a part of a dataset."""
        return bool(_PROMPTING.fullmatch(self.plain))

    @cached_property
    def is_average(self) -> bool:
        return bool(_AVERAGE.match(self.name))

    @cached_property
    def like_metric(self) -> bool:
        """It names a metric, perhaps one that is not known, and perhaps among other things."""
        return bool(self.metric or self.arrow or names_metric(self.name))

    @cached_property
    def is_metric(self) -> bool:
        return (
            not (self.dataset or self.like_system)
            and self.like_metric
            and not (self.metric and is_coined(self.name))
        )


def is_coined(name: str) -> bool:
    """Whether a name is made up, as `PopQA`, `PA100K` and `RULER` are, and no ordinary word."""
    return bool(re.search(r"[A-Za-z][A-Z]|[A-Za-z]-?\d|[a-z]-[A-Z][a-z]*[A-Z]|[a-z]_[a-z]", name))


def names_metric(text: str) -> bool:
    return bool(_NAMES_METRIC.search(text))


def shots_in(text: str) -> set[int]:
    counts = ((first or second).lower() for first, second in SHOTS.findall(text))
    return {_COUNTS.index(it) if it in _COUNTS else int(it) for it in counts}


def split_named(text: str) -> str | None:
    if text.lower() in ("test-dev", "test-std"):
        return text.lower()
    found = _SPLIT.fullmatch(text)
    return found.lastgroup if found else None


@lru_cache(maxsize=2**12)
def read_part(text: str, vocabulary: Vocabulary) -> Part:
    shots = shots_in(text)
    plain, cited = _MARKS.sub("", text), 0
    # A citation may be all the name that a system has, and the year in `AIME (2024)` is none.
    if _ONLY_AUTHORS.fullmatch(plain):
        cited = 1
    elif not vocabulary.dataset(plain).canonical or without_citation(plain) != plain:
        plain, cited = _CITATION.subn("", plain)
    plain, ours = _OURS.subn("", plain.strip())
    plain = _tidy(SHOTS.sub("", plain) if len(shots) == 1 else plain)
    system = vocabulary.system(plain).canonical
    name, metric, split = (plain, None, None) if system else _take_apart(plain, vocabulary)
    dataset = None if system else _dataset(name, vocabulary)
    arrows: dict[str, Direction] = {"↓": "lower", "⇓": "lower", "↑": "higher", "⇑": "higher"}
    suggests_system = (
        bool(name)
        and not (dataset or (metric and _CHANGE.match(name)))
        and (
            cited
            or _CHANGE.match(plain)
            or _METHOD_WORD.search(plain)
            or vocabulary.names_family(plain)
        )
    )
    return Part(
        text=text,
        plain=plain,
        name=name,
        system=system,
        dataset=dataset,
        metric=metric,
        shots=shots.pop() if len(shots) == 1 else None,
        split=split,
        arrow=next((way for arrow, way in arrows.items() if arrow in text), None),
        languages=None
        if dataset
        else vocabulary.dataset(name).languages or language_named(name or plain),
        is_ours=bool(ours),
        like_system=bool(system or ours or suggests_system),
    )


def _tidy(text: str) -> str:
    text = _EMPTY_BRACKETS.sub("", re.sub(r"(?<=\()[\s,;]+|[\s,;]+(?=\))", "", text))
    text = " ".join(text.replace(" _", " ").split()).strip(" ,;:^_")
    return text if any(map(str.isalnum, text)) else ""


def _metric(text: str, vocabulary: Vocabulary) -> Metric | None:
    if name := vocabulary.metric_for(text):
        listed = metric_named(name)
        return Metric(name, vocabulary.metrics[name].direction, bool(listed and listed.is_cost))
    return metric_named(text)


def _take_apart(plain: str, vocabulary: Vocabulary) -> tuple[str, Metric | None, str | None]:
    """The name that is left when a metric and a split are taken from its brackets and its ends."""
    if not plain or vocabulary.dataset(plain).canonical:
        return plain, None, None
    if metric := _metric(plain, vocabulary):
        return "", metric, None
    if split := split_named(plain):
        return "", None, split
    name = plain
    for brackets in _BRACKETS.finditer(plain):
        kept = []
        for item in map(str.strip, re.split("[,;]", brackets[1])):
            if found := _metric(item.strip("% "), vocabulary):
                metric = metric or found
            elif named := split_named(item):
                split = named
            elif not _ASIDE.fullmatch(item):
                kept.append(item)
        name = name.replace(brackets[0], f" ({', '.join(kept)})" if kept else "")
    name = name.strip("% ")
    while name and not vocabulary.dataset(name).canonical:
        for end, rest in _ends(name):
            if not split and (split := split_named(end)):
                break
            # A few letters at the end of a name are more often part of it, as in ARC-E.
            is_clear = len(end) > 3 or end.lower() in _CLEAR_METRICS or bool(metrics_in(end))
            is_clear = is_clear or not (rest or "-" in plain)
            if is_clear and not (metric and rest) and (found := _metric(end, vocabulary)):
                metric = found
                break
            if rest and end.lower() == "cot" and vocabulary.dataset(rest).canonical:
                break
        else:
            break
        name = rest.strip("%,:/ ")
    if not metric and (share := _PERCENT_OF.fullmatch(name)):
        return share[1], Metric(f"% {share[2]}"), split
    if (inner := _BRACKETS.fullmatch(name)) and name != plain:
        name = inner[1]
    return name, metric, split


def _ends(name: str) -> list[tuple[str, str]]:
    """The whole name, then its last few words and its first few, each with the rest."""
    gaps = list(_WORD_GAP.finditer(name))
    last = [(name[it.end() :], name[: it.start()]) for it in gaps[-_MOST_WORDS:]]
    first = [(name[: it.start()], name[it.end() :]) for it in reversed(gaps[:_MOST_WORDS])]
    return [(name, ""), *last, *first]


def _dataset(name: str, vocabulary: Vocabulary) -> str | None:
    """A known dataset, or a part or variant of one, which keeps what tells it from the whole."""
    if known := vocabulary.dataset(name).canonical:
        return known
    for gap in reversed(list(_WORD_GAP.finditer(name))[:_MOST_WORDS]):
        if whole := vocabulary.dataset(name[: gap.start()]).canonical:
            rest = name[gap.end() :].strip("() ")
            if _AVERAGE.match(rest) and len(rest) <= len("average"):
                return whole
            if vocabulary.system(rest).canonical or rest.startswith("+"):
                return None
            return name if gap[0] == "-" and not rest.islower() else f"{whole} ({rest})"
    return None
