"""Finds the datasets, models, metrics, shots and splits that a caption or a sentence names."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar

from tasks.resolve.meanings.parts import SHOTS, is_coined, names_metric, shots_in, split_named
from tasks.resolve.metrics import EVERYDAY, Metric, metric_named, metrics_in
from tasks.resolve.vocabulary import Vocabulary

T = TypeVar("T")

NAME = r"[A-Z][\w+]{0,30}(?:[-.'’][\w+]{1,30}){0,6}"
_NAME = re.compile(NAME)
_REMARK = r"(?: ?[(\[][^()\[\]]{0,40}[)\]])?"
_WORD = r"[^\W_](?:[\w'’./→+-]{0,40}[\w+])?"
# A word with a capital or a digit, and the next three words.
_RUN = re.compile(
    rf"(?<![\w-])(?=[a-z]{{0,10}}[A-Z\d])({_WORD})(?=( {_WORD})?( {_WORD})?( {_WORD})?)"
)
_CALLED_DATA = re.compile(
    rf"(?:^|\b(?:on|of|in|from|for|use|using|the) )({NAME}(?: (?:{NAME}|\d+\b)){{0,3}}?){_REMARK}"
    r" (?:(?i:data ?sets?|benchmarks?|subsets?)|corpus"
    r"|(?i:(?:test|dev|development|val|validation) (?:sets?|split)))\b"
)
_LIST_OF_DATA = re.compile(
    rf"\b[Oo]n (?:the )?((?:{NAME}, ){{0,8}}{NAME},? and (?:the )?{NAME}) (?:data ?sets|benchmarks)"
)
_KIND_OF_DATA = re.compile(r"[sS]et|enchmark|orpus|split")
_ON_NAME = re.compile(
    r"[Oo]n (?<![a-z].n )(?<!based on )(?<!built on )(?<!rely on )(?<!relies on )(?<!focus on )"
    rf"(?:the )?({NAME})(?![\w/-])(?! (?:models?|GPUs?|backbones?|[A-Z\d]))"
)
_NEXT_NAME = re.compile(rf"{_REMARK}(?:,? and|,| &) (?:the )?({NAME})")
_VERSION = re.compile(r" v?\d\.\d\b(?! ?[%BM])")
_NO_DATASET = re.compile(
    r"(?:[AVH]100|[GCT]PU|RTX|NVIDIA|[LMV]+LM|NL[PIUG]|NER|POS|ASR|OOD|IID|RAG|SFT|RLHF|CoT|ICL"
    r"|Tab|Table|Fig|Figure|App|Appendix|Section|Results?|Performance|Statistics)s?\b.*|..?"
    r"|(?i:english|chinese|test|training|validation|different|various|two|three|four|multiple|our"
    r"|all|the|this|these|each|both|some|such|other|existing|many|most|evaluation|academic|detailed)"
)
_TRAINED_ON = re.compile(
    r"(?:train|tun|distill|calibrat|learn)\w*\s(?:[\w-]+ ){0,2}?(?:on|with|using|from) (?:the )?"
    r"(?:(?!evaluat|test|report)[\w.+-]+,? ){0,3}$",
    re.IGNORECASE,
)
_SIZED_MODEL = re.compile(rf"\b{NAME}-\d+(?:\.\d+)?[BM]\b")
_DEFINITION = re.compile(r"\(([A-Za-z][\w.-]{0,9})\)")
_LEGEND = re.compile(
    r"(?:^|[.,;] |and )[“\"]?([A-Z][\w.-]{0,9})[”\"]?"
    r"(?::| =| denotes| means| stands for| refers to| is short for) (?:the )?"
    r"([^\W\d_][^,;:.()]{2,30}?)(?=[,;.]| and )"
)
SCORE_NAME = re.compile(rf"\b({NAME}) [Ss]core(s?)\b")
_NO_METRIC = re.compile(
    r"the|all|average[ds]?|mean|test|final|best|overall|our|evaluation|detailed|bold|higher|lower"
    r"|these|raw|top|most|full|total|learning|dropout|sampling|mask\w*|\w+-shot|benchmark|model"
    r"|automatic|human|a|and|of|different|per-\w+|performance|underlined|reported",
    re.IGNORECASE,
)
_RATE = re.compile(r"\b([A-Za-z]{4,20}) ([Rr]ate)s?\b")
_JUDGED = re.compile(
    r"\b(?:evaluated|judged|rated|scored)\b[^.]{0,40}?\b(?:by|using|with) GPT-?4\b"
    r"|\bGPT-?4[ -](?:rated|judged|score)"
)
_USED_AS_METRIC = (
    r"(?:^|\b(?:test|validation|training|final|average|mean|report\w*|in terms of|top-\d+"
    r"|comparison of|evaluation|the|and) ){0}s?(?! (?!(?:of|on|for|and|in|with|across|scores?"
    r"|results|under|at|is|between)\b)\w)|{0} (?:rate|\(%\))"
)
_ERROR_RATE = re.compile(r"error rate|(?:test|classification) error", re.IGNORECASE)
_SPLIT = re.compile(
    r"\b(test|dev|development|val|validation)[ -](?:sets?|splits?|data|accuracy|error|perplexity"
    r"|results|loss)\b",
    re.IGNORECASE,
)
_TWO_SPLITS = re.compile(
    r"\b(?:dev|val|train|test)\w* ?(?:and|/|&) ?(?:test|val|dev)", re.IGNORECASE
)
_SHOTS_AFTER = re.compile(
    rf"(?: ?[(\[][^()\[\]]{{0,40}}[)\]])?? ?[(:]? ?"
    rf"(?:with |using |is |in (?:a |the )?)?(?:{SHOTS.pattern})"
    r"(?! ?(?:/|and \w+-shot|or ))",
    re.IGNORECASE,
)
_SHOTS_BEFORE = re.compile(
    rf"(?<!shot and )(?<!- and )(?<!or )(?:{SHOTS.pattern}) "
    r"(?P<list>(?:[a-z]+ ){0,2}(?:for|on) (?:the )?)?$",
    re.IGNORECASE,
)
_BETWEEN_NAMES = re.compile(rf"{_REMARK}(?:,? and|,) ")


class Span(NamedTuple):
    """A name, and where a text has it."""

    start: int
    end: int
    name: str
    is_sure: bool = True


class Mentions:
    """The names in one piece of text. Each kind is looked for when it is first needed."""

    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self.text = text
        self._vocabulary = vocabulary

    @cached_property
    def datasets(self) -> list[str]:
        """Those that something was measured on: known ones, and others that the words call so."""
        return list(dict.fromkeys(it.name for it in self._dataset_spans))

    @cached_property
    def sure_datasets(self) -> list[str]:
        """Without the names that only follow "on"."""
        return [it.name for it in self._dataset_spans if it.is_sure]

    @cached_property
    def _dataset_spans(self) -> list[Span]:
        vocabulary, found = self._vocabulary, {}
        known = self._known(
            vocabulary.may_begin_dataset, lambda it: vocabulary.dataset(it).canonical
        )
        for span in known:
            version = _VERSION.match(self.text, span.end)
            found[span.start] = span._replace(name=span.name + version[0]) if version else span
        for span in self._unlisted_datasets():
            if span.start not in found and self._may_be_dataset(span.name):
                found[span.start] = span
        spans: list[Span] = []
        for span in sorted(found.values()):
            is_nested = bool(spans) and span.start < spans[-1].end
            if not (is_nested or _TRAINED_ON.search(self.text, span.start - 70, span.start)):
                spans.append(span)
        return spans

    def _unlisted_datasets(self) -> Iterator[Span]:
        """The names in "the X dataset", "on the X and Y benchmarks" and "on X, Y and Z"."""
        if _KIND_OF_DATA.search(self.text):
            for called in _CALLED_DATA.finditer(self.text):
                if called.start(1) or is_coined(called[1]):
                    yield Span(*called.span(1), called[1])
            for several in _LIST_OF_DATA.finditer(self.text):
                for name in _NAME.finditer(self.text, *several.span(1)):
                    yield Span(*name.span(), name[0])
        for first in _ON_NAME.finditer(self.text):
            listed: re.Match[str] | None = first
            while listed and is_coined(listed[1]):
                yield Span(*listed.span(1), listed[1], is_sure=False)
                listed = _NEXT_NAME.match(self.text, listed.end(1))

    @cached_property
    def systems(self) -> list[str]:
        """Known models and families, and other names with a size, as they are spelled here."""
        vocabulary = self._vocabulary
        known = self._known(
            vocabulary.may_begin_system,
            lambda it: vocabulary.system(it).canonical or vocabulary.family(it),
        )
        found = {it.name: self.text[it.start : it.end] for it in known}
        for name in _SIZED_MODEL.findall(self.text):
            found.setdefault(vocabulary.system(name).canonical or name, name)
        return list(found.values())

    @cached_property
    def metrics(self) -> list[Metric]:
        """Known metrics, without those that may be ordinary words."""
        return [
            it
            for it in self._all_metrics
            if not it.is_cost
            if it.name not in EVERYDAY or (it.name == "error" and _ERROR_RATE.search(self.text))
        ]

    @cached_property
    def caption_metrics(self) -> list[Metric]:
        """In a caption, also ordinary words used as metrics, and names such as `novelty score`."""
        found = [
            it
            for it in self._all_metrics
            if it in self.metrics
            or (it.is_cost and it.name not in EVERYDAY)
            or re.search(_USED_AS_METRIC.format(it.name), self.text, re.IGNORECASE)
        ]
        return found or list(dict.fromkeys(map(Metric, self._unlisted_metrics())))

    @cached_property
    def _all_metrics(self) -> list[Metric]:
        found = list(dict.fromkeys(metrics_in(self.text)))
        # "Exact-match accuracy", "pass@1 accuracy" and "ROUGE F1" are each one metric.
        if len(found) > 1 and re.search(r"(?i)(?:match|@\d+|\bEM)\)? (?:\w+ )?accurac", self.text):
            found = [it for it in found if it.name != "accuracy"]
        if len(found) > 1 and re.search(r"(?i)rouge\S* F1", self.text):
            found = [it for it in found if it.name != "f1"]
        return found

    def _unlisted_metrics(self) -> Iterator[str]:
        named = (it for short, it in self.abbreviations if not short.lower().startswith("av"))
        if defined := [it for it in named if names_metric(it)]:
            yield from defined
            return
        if _JUDGED.search(self.text):
            yield "GPT-4 score"
            return
        for name, plural in SCORE_NAME.findall(self.text):
            if not (_NO_METRIC.fullmatch(name) or self._vocabulary.known_key(name)):
                yield name if plural and name.isupper() and name.isalpha() else f"{name} score"
        for name, rate in _RATE.findall(self.text):
            if not _NO_METRIC.fullmatch(name):
                yield f"{name} {rate}".lower()

    @cached_property
    def shots(self) -> set[int]:
        """Empty where the text also speaks of a number of shots that it does not give."""
        counts = shots_in(self.text)
        return set() if counts == {0} and re.search("(?i)few-?", self.text) else counts

    @cached_property
    def shots_by_dataset(self) -> set[tuple[str, int]]:
        """As in `MMLU (5-shot)`, `8-shot GSM8K` or `0-shot for PIQA and BoolQ`."""
        found: set[tuple[str, int]] = set()
        listed: set[int] = set()
        last = 0
        for start, end, name, _ in self._dataset_spans if self.shots else ():
            after = _SHOTS_AFTER.match(self.text, end)
            before = _SHOTS_BEFORE.search(self.text, max(last, start - 40), start)
            if before:
                listed = shots_in(before[0]) if before["list"] else set()
            elif not _BETWEEN_NAMES.fullmatch(self.text, last, start):
                listed = set()
            beside = after or before
            found |= {(name, it) for it in (shots_in(beside[0]) if beside else listed)}
            last = after.end() if after else end
        return found

    @cached_property
    def splits(self) -> set[str]:
        if _TWO_SPLITS.search(self.text):
            return {"dev", "test"}
        return {split_named(it) or "" for it in _SPLIT.findall(self.text)}

    @cached_property
    def abbreviations(self) -> list[tuple[str, str]]:
        """Each short form with its long one, from `Long Form (LF)` or `LF: Long Form`."""
        found = [it for it in _LEGEND.findall(self.text) if abbreviates(*it)]
        for short in _DEFINITION.finditer(self.text):
            before = self.text[max(0, short.start() - 80) : short.start()]
            words = re.split(r"[,;:()]|\. ", before)[-1].split()[-len(short[1]) - 1 :]
            endings = (" ".join(words[start:]) for start in reversed(range(len(words))))
            if long := next((it for it in endings if abbreviates(short[1], it)), None):
                found.append((short[1], long))
        return found

    def _may_be_dataset(self, name: str) -> bool:
        vocabulary = self._vocabulary
        return not (
            _NO_DATASET.fullmatch(name)
            or _NO_DATASET.fullmatch(name.partition(" ")[0])
            or vocabulary.system(name).canonical
            or vocabulary.family(name)
            or _SIZED_MODEL.fullmatch(name)
            or metric_named(name)
            or vocabulary.dataset(name).languages
            or any(vocabulary.dataset(it).canonical for it in name.split()[1:])
        )

    def _known(
        self, may_begin: Callable[[str], bool], canonical: Callable[[str], str | None]
    ) -> Iterator[Span]:
        """The longest runs of words that have a canonical name."""
        done = 0
        for run in _RUN.finditer(self.text):
            start = run.start()
            if start < done or not may_begin(run[1]):
                continue
            for end in map(run.end, (4, 3, 2, 1)):
                words = self.text[start:end] if end > 0 else ""
                # "Mistral 7B in" is not the Instruct model.
                is_name = words and may_begin(words) and not words.endswith((" in", " it"))
                if is_name and (name := canonical(words)):
                    yield Span(start, end, name)
                    done = end
                    break


def abbreviates(short: str, long: str) -> bool:
    letters, rest = [it for it in short.lower() if it.isalnum()], iter(long.lower())
    is_longer = len(long) > len(short) and long[0].lower() == letters[0]
    return is_longer and all(it in rest for it in letters)


def named_in(texts: Iterable[Mentions], names: Callable[[Mentions], Iterable[T]]) -> dict[T, str]:
    """What some texts name, each with the first text that names it."""
    found: dict[T, str] = {}
    for text in texts:
        for name in names(text):
            found.setdefault(name, text.text)
    return found


def only(found: dict[T, str]) -> tuple[T | None, str]:
    """The one thing that was found, and its words. Of several, none is known to be meant."""
    return next(iter(found.items())) if len(found) == 1 else (None, "")
