"""What a paper's text says about each of its tables, and about all of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from tasks.extract.sentences import LONGEST_SENTENCE, Sentence, split_sentences
from tasks.read.document import PrintedTable
from tasks.resolve.meanings.mentions import NAME, SCORE_NAME, Mentions, named_in
from tasks.resolve.meanings.parts import is_coined
from tasks.resolve.metrics import Metric
from tasks.resolve.names import spelling_key
from tasks.resolve.vocabulary import Vocabulary

T = TypeVar("T")

_REPORTS = re.compile(r"eport|easur|etric|valuat|in terms of|esults|cores?\b|ompar|ccurac|rror")
_PROPOSES = re.compile(
    r"\b(?:[Ww]e (?:\w+ )?(?:propose|introduce|present|develop)|called|named|dubbed|termed)"
    rf" (?:[^.,()]{{0,80}}\(({NAME})\)|({NAME})\b(?! [A-Z]))"
)
_INTRODUCES_DATA = re.compile(
    r"bench|^[^:]*eval:|: (?:evaluating|an? (?:\S+ ){0,4}(?:dataset|corpus|test suite))",
    re.IGNORECASE,
)
_REPORT_TITLE = re.compile(r"(?:The )?(\S+(?: \d[\d.]*)?) Technical Report\b.*", re.IGNORECASE)
_ABOUT_BRACKETS = re.compile(r"\bin(?:side)? (?:the )?(?:parenthes|brackets)|ubscripts?\b")
_ABOUT_OTHER_WORK = re.compile(r"related|background|prior work|previous work", re.IGNORECASE)
_MOST_NEAR_SENTENCES = 12
_MOST_SENTENCES_OF_SECTION = 40
_OPENING_SENTENCES = 60
"""About as many as an abstract and an introduction have."""
_FEWEST_FIRST_LETTERS = 4
_FEWEST_MENTIONS = 3
_DOMINANT_SHARE = 0.7


@dataclass(frozen=True)
class TableText:
    """The text about one table, from the nearest to the farthest."""

    title: Mentions
    """The first sentence of its caption."""
    caption: Mentions
    """All of the caption, with the footnotes."""
    remarks: list[Mentions]
    """Each of those sentences but the first, and but those about numbers in brackets."""
    citing: list[Mentions]
    """The sentences that refer to it."""
    headings: list[Mentions]
    """The heading above the first of those."""
    paragraphs: list[Mentions]
    """The other sentences of their paragraphs."""
    section: list[Mentions]
    """The sentences under that heading."""


class PaperText:
    """A paper's sentences, indexed for the inference of what its tables mean."""

    def __init__(
        self, sentences: Sequence[Sentence], title: str | None, vocabulary: Vocabulary
    ) -> None:
        self._title = title or ""
        self._vocabulary = vocabulary
        self._sentences = sentences
        self._mentions: dict[str, Mentions] = {}
        self._citing: defaultdict[str, list[Sentence]] = defaultdict(list)
        self._paragraphs: defaultdict[str, list[str]] = defaultdict(list)
        self._sections: defaultdict[str | None, list[str]] = defaultdict(list)
        for sentence in sentences:
            if sentence.kind == "caption":
                continue
            self._sections[sentence.section].append(sentence.text)
            for name in sentence.tables:
                self._citing[name].append(sentence)
            numbers = {it.partition(" #")[0] for it in sentence.passage_tables}
            if not sentence.tables and len(numbers) == 1:
                self._paragraphs[numbers.pop()].append(sentence.text)

    def about(self, name: str, printed: PrintedTable) -> TableText:
        name = printed.name or name
        caption = (printed.caption or "")[: 2 * LONGEST_SENTENCE]
        citing = self._citing[name][:_MOST_NEAR_SENTENCES]
        # The introduction, or a paragraph on several tables, says little about this one.
        sections = [
            it.section
            for it in citing
            if it.section and "ntroduction" not in it.section
            if len({table.partition(" #")[0] for table in it.passage_tables}) == 1
        ]
        under = self._sections[sections[0]] if sections else []
        title, *rest = [*split_sentences(caption)] or [""]
        rest += [it[:LONGEST_SENTENCE] for it in printed.footnotes[:_MOST_NEAR_SENTENCES]]
        return TableText(
            self.mentions(title),
            self.mentions(" ".join([caption, *printed.footnotes])[: 4 * LONGEST_SENTENCE]),
            [self.mentions(it) for it in rest if not _ABOUT_BRACKETS.search(it)],
            [self.mentions(it.text) for it in citing],
            [*map(self.mentions, sections[:1])],
            [*map(self.mentions, self._paragraphs[name][:_MOST_NEAR_SENTENCES])],
            [*map(self.mentions, under[:_MOST_SENTENCES_OF_SECTION])],
        )

    def mentions(self, text: str) -> Mentions:
        if text not in self._mentions:
            self._mentions[text] = Mentions(text, self._vocabulary)
        return self._mentions[text]

    @cached_property
    def _own_work(self) -> list[Mentions]:
        return [
            self.mentions(it.text)
            for it in self._sentences
            if not _ABOUT_OTHER_WORK.search(it.section or "")
        ]

    @cached_property
    def datasets(self) -> dict[str, str]:
        """Those that the paper names, each with the first sentence that does."""
        sure = {name for it in self._own_work for name in it.sure_datasets}
        found = named_in(self._own_work, lambda it: it.datasets)
        return {it: found[it] for it in found if it in sure or self._dataset_counts[it] > 1}

    @cached_property
    def _dataset_counts(self) -> Counter[str]:
        return Counter(name for it in self._own_work for name in it.datasets)

    @cached_property
    def _dataset_keys(self) -> set[str]:
        return {spelling_key(it) for it in self.datasets if it not in self._vocabulary.datasets}

    @cached_property
    def shortened_datasets(self) -> dict[str, str]:
        """The datasets by their capitals and by their first letters, where those fit only one."""
        found = defaultdict(set)
        for name in self.datasets:
            found["".join(filter(str.isupper, name))].add(name)
            for end in range(_FEWEST_FIRST_LETTERS, len(name)):
                if name[end].isalpha():
                    found[name[:end]].add(name)
        return {short: names.pop() for short, names in found.items() if len(names) == 1}

    def calls_dataset(self, name: str) -> bool:
        """Whether the text uses a name that the catalogue lacks as a dataset's."""
        return spelling_key(name) in self._dataset_keys

    @cached_property
    def only_dataset(self) -> tuple[str | None, str]:
        """The dataset of a paper that hardly names another, and a sentence that names it."""
        counts = self._dataset_counts
        captions = (self.mentions(it.text) for it in self._sentences if it.kind == "caption")
        in_captions = {it.datasets[0] for it in captions if len(it.datasets) == 1}
        name = _dominant(counts)
        if not name and [*in_captions] == [it for it, _ in counts.most_common(1)]:
            name = _dominant(counts, _DOMINANT_SHARE / 2)
        return name, self.datasets.get(name or "", "")

    @cached_property
    def _reporting(self) -> list[Mentions]:
        return [it for it in self._own_work if _REPORTS.search(it.text) and it.metrics]

    @cached_property
    def metrics(self) -> dict[Metric, str]:
        """Those that its sentences about results name."""
        return named_in(self._reporting, lambda it: it.metrics)

    @cached_property
    def only_metric(self) -> tuple[Metric | None, str]:
        """The metric of a paper that hardly names another, and a sentence that names it."""
        metric = _dominant(Counter(metric for it in self._reporting for metric in it.metrics))
        return metric, self.metrics[metric] if metric else ""

    @cached_property
    def metrics_by_dataset(self) -> dict[str, dict[Metric, str]]:
        """The metrics that sentences name with each dataset, where they name only one."""
        found: dict[str, dict[Metric, str]] = {}
        for it in self._reporting:
            for dataset in it.datasets if len(it.metrics) == 1 else ():
                found.setdefault(dataset, {}).setdefault(it.metrics[0], it.text)
        return found

    @cached_property
    def shots_by_dataset(self) -> dict[str, dict[int, str]]:
        """The numbers of shots that the text gives each dataset, with a sentence for each."""
        found: dict[str, dict[int, str]] = {}
        for it in self._sentences:
            is_setup = it.kind != "caption" and not _ABOUT_OTHER_WORK.search(it.section or "")
            if is_setup and "shot" in it.text:
                for dataset, count in self.mentions(it.text).shots_by_dataset:
                    found.setdefault(dataset, {}).setdefault(count, it.text)
        return found

    @cached_property
    def score_names(self) -> set[str]:
        """The coined names that the text calls scores more than once, as in `the QX score`."""
        texts = (it.text for it in self._sentences if "core" in it.text)
        counts = Counter(name for it in texts for name, _ in SCORE_NAME.findall(it))
        return {name for name, count in counts.items() if count > 1 and is_coined(name)}

    @cached_property
    def abbreviations(self) -> dict[str, str]:
        """By short form, the first long form that the text gives."""
        texts = (self.mentions(it.text) for it in reversed(self._sentences) if "(" in it.text)
        return {short: long for it in texts for short, long in it.abbreviations}

    @cached_property
    def _titled(self) -> str | None:
        """The name before the colon of a title such as `Heron: A Small Model`."""
        before, colon, _ = self._title.partition(":")
        words = before.split()
        is_name = len(words) == 1 or (len(words) == 2 and is_coined(before))
        return before.strip() if colon and is_name else None

    @cached_property
    def own_dataset(self) -> tuple[str | None, str]:
        """The benchmark that a paper introduces in its title."""
        name = self._titled
        if name and (_INTRODUCES_DATA.search(self._title) or name in self._vocabulary.datasets):
            return self._vocabulary.dataset(name).canonical or name, self._title
        return None, ""

    @cached_property
    def own_system(self) -> tuple[str | None, str]:
        """The name of what the paper proposes, and the words that give it."""
        if self.own_dataset[0]:
            return None, ""
        candidates = [
            (found[1] or found[2], it.text)
            for it in self._sentences[:_OPENING_SENTENCES]
            for found in _PROPOSES.finditer(it.text)
            if is_coined(found[1] or found[2])
        ]
        if report := _REPORT_TITLE.fullmatch(self._title):
            candidates.insert(0, (report[1], self._title))
        if self._titled:
            candidates.insert(0, (self._titled, self._title))
        return next((it for it in candidates if not self.calls_dataset(it[0])), (None, ""))


def _dominant(counts: Counter[T], share: float = _DOMINANT_SHARE) -> T | None:
    for name, count in counts.most_common(1):
        if count >= max(_FEWEST_MENTIONS, share * counts.total()):
            return name
    return None
