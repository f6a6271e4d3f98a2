"""Fills in what a table's labels leave open, from its caption and from the paper's text.

The nearest text that names anything decides. If it names several things, none is taken.
"""

import re
from collections.abc import Sequence

from tasks.project.vocabulary import DatasetEntry
from tasks.resolve.meanings.axes import Line, heading_kind
from tasks.resolve.meanings.measured_labels import narrowed
from tasks.resolve.meanings.mentions import Mentions, named_in, only
from tasks.resolve.meanings.paper_text import PaperText, TableText
from tasks.resolve.meanings.parts import Part, is_coined, names_metric
from tasks.resolve.metrics import Direction, Metric, metric_named, unlisted_metric
from tasks.resolve.names import spelling_key
from tasks.resolve.vocabulary import Vocabulary

_LISTS_DATASETS = re.compile(r"\b(?:data ?sets|benchmarks|corpora)\b", re.IGNORECASE)
_HUMAN_RATINGS = re.compile(r"\b(?:human|manual) (?:eval|ratings?|judge?ments?)", re.IGNORECASE)
_ANY_LANGUAGE = re.compile(r"\b(xx?|en) ?(?:→|->|-|to) ?(xx?|en)\b", re.IGNORECASE)
_BETTER = re.compile(
    r"\b(?:(?P<higher>higher|larger|greater)|lower|smaller)\b"
    r"(?: (?!than|and|or)[\w-]+,?){0,6}? (?:better|best)\b(?P<scope> (?:for|on|in) [^.;,]{1,60})?",
    re.IGNORECASE,
)
_EDITION = re.compile(r"(?<=[A-Za-z])\d\d\b.*| [a-z]{2}-[a-z]{2}$| \(.*")
_PLAIN_METRICS = ("accuracy", "pass@1", "score")
"""A benchmark that is usually scored by one of these is seldom scored otherwise."""
_OTHER_QUANTITY = re.compile(
    r"(?:\S+ \S+[:.|] )?(?:the )?(?:average |mean )?"
    r"(?:percentages?|proportions?|fractions?|frequenc\w+|ratios?|shares?|number) of\b"
    r"(?! (?:\w+ ){0,3}(?:correct|solved))",
    re.IGNORECASE,
)
"""A caption that starts so names what was counted, which the paper's usual metric is not."""
_OTHER_SETUP = re.compile(
    r"shot|fine-?tun|\b(?:from|reported|leaderboard|taken|sourced|cop(?:y|ied))\b", re.IGNORECASE
)
_PERCENTAGES = re.compile(r"accuracy|f1|exact_match|pass@|bleu|rouge|win_rate|error")


class TextMeanings:
    """Gives one table's lines the meanings that only the text has."""

    def __init__(self, text: TableText, paper: PaperText, vocabulary: Vocabulary) -> None:
        self._text = text
        self._paper = paper
        self._vocabulary = vocabulary

    def add_corner(self, corner: Part, systems: Sequence[Line], scored: Sequence[Line]) -> None:
        """The cell above the rows' labels may name the metric or the dataset of the table."""
        lines = (*systems, *scored)
        # In `Method ↓ / Task →`, the arrows point at the axes.
        is_axis = "→" in corner.text or heading_kind(corner.name) in ("system", "dataset")
        is_metric = not corner.name or (corner.arrow and not is_axis)
        metric = corner.metric or (
            unlisted_metric(corner.name) if corner.arrow and corner.name else None
        )
        if metric and is_metric and not any(it.metric for it in lines):
            for line in scored:
                line.measure(metric, corner.text)
                line.better = line.better or corner.arrow
        if corner.dataset and not any(it.value("dataset") for it in lines):
            for line in scored:
                dataset = narrowed(corner.dataset, line.subset, self._vocabulary)
                line.know("dataset", dataset, corner.text)
                line.subset = None

    def add_criteria(self, scored: Sequence[Line]) -> None:
        """In a table of people's ratings, the labels that were not understood are the criteria."""
        if _HUMAN_RATINGS.search(self._text.title.text):
            for line in scored:
                if line.subset and not (line.metric or line.languages or is_coined(line.subset)):
                    line.measure(Metric(line.subset), line.label)
                    line.subset = None

    def add_datasets(self, systems: Sequence[Line], scored: Sequence[Line]) -> None:
        """A label that was not understood is a subset of the table's dataset, or a dataset."""
        lines = systems if any(it.subset or it.value("dataset") for it in systems) else scored
        if any(it.value("dataset") for it in (*systems, *scored)):
            for line in lines:
                if line.lists_dataset or line.languages:
                    self._add_own_dataset(line)
            return
        dataset, words = self._table_dataset(systems)
        in_words = sum(
            bool(it.subset and not it.languages and it.subset[0].isalpha()) for it in lines
        )
        # Labels that nothing explains may be tasks of the paper's own, and no parts of its dataset.
        if not words and 2 * in_words <= len(lines):
            dataset, words = self._paper.only_dataset
        if not words:
            dataset, words = self._paper.own_dataset
        names = {it.subset for it in lines if it.subset and not it.languages}
        are_coined = 2 * sum(map(_is_like_dataset, names)) > len(names)
        is_captioned = dataset in self._text.caption.datasets
        is_list = bool(_LISTS_DATASETS.search(self._text.title.text))
        for line in lines:
            if (
                line.subset
                and not is_captioned
                and not line.languages
                and (are_coined or (not dataset and (is_list or line.lists_dataset)))
            ):
                self._add_own_dataset(line)
            elif dataset and not (are_coined and not is_captioned):
                line.know("dataset", narrowed(dataset, self._subset(line), self._vocabulary), words)
                line.subset = None
            elif line.languages:
                self._add_own_dataset(line)

    def _add_own_dataset(self, line: Line) -> None:
        if line.value("dataset"):
            return
        if line.languages:
            line.know("dataset", *self._corpus_of(self._subset(line) or ""))
        else:
            line.know("dataset", line.subset)
        if line.value("dataset"):
            line.subset = None

    def _subset(self, line: Line) -> str | None:
        """Under a caption with `xx→en`, the column `de` is de-en."""
        if not line.languages:
            return line.subset
        if "-" in line.languages:
            return line.languages
        directions = {
            (a.lower(), b.lower()) for a, b in _ANY_LANGUAGE.findall(self._text.title.text)
        }
        if len(directions) != 1:
            return line.subset
        return "-".join(it if it == "en" else line.languages for it in directions.pop())

    def _corpus_of(self, languages: str) -> tuple[str | None, str]:
        """The one corpus that the paper names with a language pair."""
        named = self._paper.datasets
        return only({it: named[it] for it in named if it.endswith(f" {languages}")})

    def _table_dataset(self, systems: Sequence[Line]) -> tuple[str | None, str]:
        """The dataset and the words that name it. Words alone say that they name several."""
        text = self._text
        names = {spelling_key(part.plain) for it in systems for part, _ in it.system_parts}

        def datasets(mentions: Mentions) -> list[str]:
            return [
                it
                for it in mentions.datasets
                if it in mentions.sure_datasets
                or (
                    spelling_key(it) not in names
                    and (mentions is text.title or self._paper.calls_dataset(it))
                )
            ]

        near = ([text.title], [text.caption], text.citing, text.headings, text.paragraphs)
        for texts in (*near, text.section):
            if found := named_in(texts, datasets):
                # A paragraph or a section may name one dataset in passing.
                is_far = texts is text.paragraphs or texts is text.section
                if is_far and sum(bool(it.datasets) for it in text.section or texts) < 2:
                    break
                # WMT21 and WMT22 are both WMT, which the catalogue knows to be ambiguous.
                entry = self._entry(next(iter(found)))
                if len(found) > 1 and entry and entry.language_pairs:
                    found = {_EDITION.sub("", it): words for it, words in found.items()}
                return only(found) if len(found) == 1 else (None, texts[0].text)
            if texts == [text.caption] and _LISTS_DATASETS.search(text.title.text):
                return None, text.title.text
        return None, ""

    def _entry(self, dataset: str | None) -> DatasetEntry | None:
        datasets = self._vocabulary.datasets
        return datasets.get(dataset or "") or datasets.get(_EDITION.sub("", dataset or ""))

    def add_metrics(self, lines: Sequence[Line]) -> None:
        in_labels = {it.metric for it in lines if it.metric}
        open_lines = [it for it in lines if not it.metric]
        datasets = {it.value("dataset") for it in open_lines}
        usual = {it: self._usual_metric(it) for it in datasets}
        is_mixed = len({it.better for it in usual.values() if it}) > 1
        is_alone = len({_whole(it.value("dataset")) for it in lines} - {""}) <= 1
        found = {it: self._metric_of(it, in_labels, is_mixed, is_alone) for it in datasets}
        averages = [it for it in open_lines if it.parts[-1].is_average]
        for line in open_lines:
            metric, words = found[line.value("dataset")]
            if metric and not line.parts[-1].is_average and _fits(metric, line):
                line.measure(metric, words)
        # An average is in the metric of what it averages.
        others = {it.metric for it in lines if not it.parts[-1].is_average}
        for line in averages:
            if len(others) == 1 and None not in others:
                line.measure(next(iter(others)), line.label)
            elif not any(others):
                line.measure(*found[line.value("dataset")])

    def _usual_metric(self, dataset: str | None) -> Metric | None:
        entry = self._entry(dataset)
        if not (entry and entry.metric):
            return None
        return metric_named(entry.metric) or Metric(entry.metric, entry.direction)

    def _metric_of(
        self, dataset: str | None, in_labels: set[Metric], is_mixed: bool, is_alone: bool
    ) -> tuple[Metric | None, str]:
        text, paper, usual = self._text, self._paper, self._usual_metric(dataset)
        as_usual = usual, f"the usual metric of {dataset}"
        is_plain = bool(usual and usual.name in _PLAIN_METRICS)

        def unused(found: dict[Metric, str]) -> dict[Metric, str]:
            return {it: words for it, words in found.items() if it not in in_labels}

        # "For MT-Bench we report ..." says nothing of the other datasets.
        whole = _whole(dataset)
        about = [it for it in text.remarks if whole in it.datasets]
        general = [it for it in text.remarks if not it.datasets or is_alone]
        for captions in ([text.title], about, general):
            found = unused(named_in(captions, self._caption_metrics))
            # A later sentence often explains a term that only looks like a metric.
            if is_plain and captions is general:
                found = {it: words for it, words in found.items() if metric_named(it.name)}
            if found:
                if usual and usual in found:
                    return usual, found[usual]
                metric, words = only(found)
                # "Perplexity and zero-shot results" gives the metric of only some columns.
                is_other = not metric or (is_mixed and usual and usual.better != metric.better)
                return (as_usual if is_plain else (None, "")) if is_other else (metric, words)
        if _OTHER_QUANTITY.match(text.title.text):
            return None, ""
        beside = paper.metrics_by_dataset.get(dataset or "", {})
        # A paper that gives errors where others give accuracies must not be read upside down.
        if usual and usual.better == "higher" and any(it.name == "error" for it in beside):
            return only(named_in([*text.citing, *text.paragraphs], lambda it: it.metrics) or beside)
        if usual and (is_plain or usual in beside):
            return as_usual
        if len(beside) == 1:
            return only(beside)
        if usual in paper.metrics:
            return as_usual
        # Of several benchmarks, the text may give the metric of most and not of this one.
        if usual and not is_alone:
            return None, ""
        for texts in (text.citing, text.paragraphs, text.section):
            if found := unused(named_in(texts, lambda it: it.metrics)):
                return only(found)
        return (None, "") if in_labels else paper.only_metric

    def _caption_metrics(self, caption: Mentions) -> list[Metric]:
        """Also one that the caption abbreviates and the text defines."""
        if caption.caption_metrics:
            return caption.caption_metrics
        defined = (
            self._paper.abbreviations.get(it, "")
            for it in re.findall(r"\b[A-Z]{2,6}\b", caption.text)
        )
        return [unlisted_metric(it) for it in defined if names_metric(it) and "earning" not in it]

    def add_shots(self, systems: Sequence[Line], scored: Sequence[Line]) -> None:
        if any(it.value("shots") for it in systems):
            return
        text = self._text
        captions = [text.title, *text.remarks]
        by_dataset: dict[str, dict[int, str]] = {}
        near = named_in([*captions, *text.citing, *text.paragraphs], lambda it: it.shots_by_dataset)
        for (dataset, count), words in near.items():
            by_dataset.setdefault(dataset, {})[count] = words
        is_labelled = any(it.value("shots") for it in scored)
        for line in scored:
            line.know("shots", *only(by_dataset.get(_whole(line.value("dataset")), {})))
        if is_labelled:
            return
        datasets = {_whole(it.value("dataset")) for it in scored}
        for texts in ([text.title], text.remarks, text.citing):
            if found := named_in(texts, lambda it: it.shots):
                if any(name in datasets for it in texts for name, _ in it.shots_by_dataset):
                    return  # They are the shots of only some of its datasets.
                for line in scored:
                    line.know("shots", *only(found))
                return
        self._add_shots_of_setup(scored, datasets)

    def _add_shots_of_setup(self, scored: Sequence[Line], datasets: set[str]) -> None:
        """The setup is taken to be about a table if it gives the shots of most of its datasets.

        It need not hold for quoted results or for fine-tuned models.
        """
        counts = self._paper.shots_by_dataset
        is_covered = 2 * len(datasets & counts.keys()) > len(datasets - {""})
        if is_covered and not _OTHER_SETUP.search(self._text.caption.text):
            for line in scored:
                line.know("shots", *only(counts.get(_whole(line.value("dataset")), {})))

    def add_splits(self, systems: Sequence[Line], scored: Sequence[Line]) -> None:
        if any(it.value("split") for it in (*systems, *scored)):
            return
        for texts in ([self._text.title], [self._text.caption], self._text.citing):
            if found := named_in(texts, lambda it: it.splits):
                for line in scored:
                    line.know("split", *only(found))
                return

    def add_directions(self, lines: Sequence[Line]) -> None:
        """What the caption says outranks a metric that was only found in the text."""
        rules = [
            ("higher" if it["higher"] else "lower", (it["scope"] or "").casefold())
            for it in _BETTER.finditer(self._text.caption.text)
        ]
        general = {way for way, scope in rules if not scope or re.search(r"\b(all|other)\b", scope)}
        title = self._text.title.text
        general |= {way for arrow, way in (("↑", "higher"), ("↓", "lower")) if arrow in title}
        for line in lines:
            names = [it.name.casefold() for it in line.parts if len(it.name) > 2]
            said = {way for way, scope in rules if any(it in scope for it in names)} or general
            if line.better:
                continue
            if len(said) == 1:
                line.better = "higher" if "higher" in said else "lower"
            elif not said:
                line.better = self._implied_direction(line)

    def _implied_direction(self, line: Line) -> Direction | None:
        entry = self._entry(line.value("dataset"))
        if not line.metric:
            way = entry.direction if entry and " (" not in (line.value("dataset") or "") else None
            return way if way and all(it.better == way for it in self._paper.metrics) else None
        # A label that was not understood may name a metric of its own.
        is_understood = entry or not any(
            it.name
            and not (it.dataset or it.is_average or it.is_level or it.languages or it.like_system)
            for it in line.parts
        )
        is_captioned = line.metric in self._text.caption.caption_metrics
        return line.metric.better if is_understood or is_captioned else None


def _whole(dataset: str | None) -> str:
    """`MMLU` for `MMLU (STEM)`."""
    return (dataset or "").partition(" (")[0]


def _is_like_dataset(name: str) -> bool:
    """A long word in capitals is more often an ordinary one, set in small capitals."""
    return is_coined(name) and len(name) > 3 and not re.search(r",|^[A-Z -]{5,}$", name)


def _fits(metric: Metric, line: Line) -> bool:
    """A line of numbers outside 0 to 100 holds no accuracy, whatever the text says of its table."""
    return not (_PERCENTAGES.match(metric.name) and not 0 <= line.median <= 100)
