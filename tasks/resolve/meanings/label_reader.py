"""Reads the parts of a table's labels with the help of their neighbours and of the text."""

import re
from collections.abc import Iterable
from dataclasses import replace

from tasks.resolve.meanings.paper_text import PaperText, TableText
from tasks.resolve.meanings.parts import Part, names_metric, read_part
from tasks.resolve.metrics import Metric, metric_named, metrics_in
from tasks.resolve.vocabulary import Vocabulary

_COUNT = re.compile(r"([^()]*?) ?\((\d\d?)\)")
_CUTOFF = re.compile(r"@(\d{1,4})")
_LONGEST_ABBREVIATION = 10
_FEWEST_LANGUAGES = 3
_ROUGE = {"rouge-1", "rouge-2", "rouge-l", "rouge-lsum"}
_CLEAR_ALONE = ("err", "win", "rec", "mau", "b-4")
_CAPTIONING = {"M": "meteor", "C": "cider", "S": "spice", "R": "rouge"}
_CORRELATIONS = {"spearman_correlation", "kendall_tau"}


class LabelReader:
    """Writes out abbreviations, and recognizes the names that only this paper knows."""

    def __init__(self, text: TableText, paper: PaperText, vocabulary: Vocabulary) -> None:
        self._paper = paper
        self._vocabulary = vocabulary
        self._in_caption = dict(text.caption.abbreviations)
        self._caption_metrics = set(text.caption.caption_metrics)
        self._at_k = list({*re.findall(r"([a-z]{1,12})@", text.caption.text.lower())})
        self._counts_shots = "shot" in text.caption.text
        self._caption_datasets = {
            it.casefold()
            for it in text.caption.datasets
            if not (it in vocabulary.datasets and vocabulary.datasets[it].case_sensitive)
        }

    def read_axis(self, texts: Iterable[str]) -> dict[str, Part]:
        """Read all the parts of one axis's labels."""
        parts = {it: self._read(it) for it in dict.fromkeys(texts)}
        metrics = {it.metric.name for it in parts.values() if it.metric}
        languages = sum(bool(it.languages) for it in parts.values())
        for text, part in parts.items():
            is_clear = part.metric in self._caption_metrics and not part.languages
            if len(part.plain) <= 3 and not (is_clear or (part.metric and metrics_in(part.plain))):
                parts[text] = _settle_short(part, metrics, languages >= _FEWEST_LANGUAGES)
        shortened = {text: name for text, it in parts.items() if (name := self._shortens(it))}
        named = [it for it in parts.values() if it.name and not it.is_average]
        # Two letters may well be a method's name, unless they stand among datasets.
        are_datasets = 2 * (len(shortened) + sum(bool(it.dataset) for it in named)) >= len(named)
        for text, name in shortened.items():
            if (are_datasets and len(named) > 1) or parts[text].metric:
                parts[text] = replace(parts[text], dataset=name)
        return parts

    def _shortens(self, part: Part) -> str | None:
        """The one dataset of the paper that it is the start or the capitals of: `Wino.`, `WG`."""
        if part.dataset or part.like_system or not 2 <= len(part.name) <= _LONGEST_ABBREVIATION:
            return None
        if part.languages or part.is_level or part.is_average:
            return None
        return self._paper.shortened_datasets.get(part.name.rstrip("."))

    def _read(self, text: str) -> Part:
        part = read_part(text, self._vocabulary)
        # Under a caption about shots, `MMLU (5)` is 5-shot.
        counted = _COUNT.fullmatch(text) if self._counts_shots else None
        if counted and (not counted[1] or self._vocabulary.dataset(counted[1]).canonical):
            read = read_part(f"{counted[1]} ({counted[2]}-shot)", self._vocabulary)
            return replace(read, text=text)
        # Under a caption about pass@k, `@10` is pass@10.
        cutoff = _CUTOFF.fullmatch(part.plain) if len(self._at_k) == 1 else None
        if cutoff and (metric := metric_named(f"{self._at_k[0]}@{cutoff[1]}")):
            return replace(part, name="", metric=metric)
        if part.system or part.is_ours or part.is_level or not part.name:
            return part
        if not (part.dataset or part.is_average):
            part = self._written_out(part)
        if part.dataset or part.languages or not part.name:
            return part
        if part.name.casefold() in self._caption_datasets or (
            not part.like_system and self._paper.calls_dataset(part.name)
        ):
            return replace(part, dataset=part.name, is_called_dataset=True, like_system=False)
        if not part.metric and part.name in self._paper.score_names:
            return replace(part, name="", metric=Metric(f"{part.name} score"))
        return part

    def _written_out(self, part: Part) -> Part:
        """A caption's own abbreviations always count, and the text's if they give a known name."""
        short = part.name if part.name in self._in_caption else re.split("[ -]", part.name)[0]
        long = self._in_caption.get(short)
        if not long and len(part.name) <= _LONGEST_ABBREVIATION:
            short, long = part.name, self._paper.abbreviations.get(part.name)
        if not long:
            return part
        read = read_part(part.text.replace(short, long, 1), self._vocabulary)
        if (
            read.dataset
            or names_metric(long)
            or metric_named(long)
            or (short == part.name and short in self._in_caption)
        ):
            # As the name of a system, the abbreviation is the better known.
            return replace(read, text=part.text, plain=part.plain, like_system=part.like_system)
        return part


def _settle_short(part: Part, metrics: set[str], among_languages: bool) -> Part:
    """`R`, `ES` and `R1` are metrics only beside others, which also tell which they are."""
    if part.plain == "RL" and metrics & _ROUGE:
        return replace(part, name="", metric=metric_named("rouge-l"))
    if part.plain in _CAPTIONING and metrics & {"bleu-4", "cider", "spice"}:
        return replace(part, name="", metric=metric_named(_CAPTIONING[part.plain]))
    if not part.metric or part.name or part.plain.lower() in _CLEAR_ALONE:
        return part
    others = metrics - {part.metric.name}
    if part.plain == "r" and others & _CORRELATIONS:
        return replace(part, metric=metric_named("pearson"))
    if part.plain == "R2" and not others & _ROUGE:
        return replace(part, metric=metric_named("r-squared"))
    if part.metric.name == "rouge-1" and "map" in others and not others & _ROUGE:
        return replace(part, metric=metric_named("rank-1"))
    if (among_languages and part.languages) or not (others or part.arrow):
        return replace(part, name=part.plain, metric=None)
    return replace(part, languages=None)
