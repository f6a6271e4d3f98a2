"""Finds the rows and columns that a text names, and the tables that a sentence is about."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from quality.labels import LABEL_JOINER
from tasks.extract.sentences import Sentence
from tasks.resolve.label_spellings import (
    FUNCTION_WORD,
    MOST_WORDS,
    Change,
    Sureness,
    Word,
    exact_key,
    loose_key,
    spellings_of,
    words_of,
)
from tasks.resolve.loaded_tables import LoadedTable
from tasks.resolve.system_roles import (
    Role,
    after_cited_rows,
    baseline_labels,
    is_marked_own,
    own_names,
    role_words,
)

Axis = Literal["row", "column"]
AXES: tuple[Axis, Axis] = ("row", "column")

_PASSAGES_BACK = 2
_LONGEST_ABBREVIATION = 7
_HYPHENATED = re.compile(r"\w[-_‐‑@]")
_NUMBER_OF = re.compile(r"^(?:number|num|no)\b\.?", re.IGNORECASE)
_PAUSE = re.compile("[,;:]")
_CAPITALIZED = re.compile(r"\b[A-Z][a-z]+(?:[ -]?[A-Z][a-z]+){1,4}\b")
# What makes a name another system's: the `-large` of BERT-large, the `2 7B` of Llama 2 7B.
_CONTINUATION = re.compile(
    r"[-_‐‑–](?!based\b|style\b|like\b)\w|\w|\+|@\d| \+ ?[^\W\d]"
    r"| \(?(?:\d+(?:\.\d+)?[BM]|v\d|(?i:large|base|small|tiny|xl|xxl|chat|instruct|turbo))\b"
)


@dataclass(frozen=True)
class Mention:
    """Some words of a text, and the rows or columns of one table that they name."""

    start: int
    end: int
    table: str
    """The table's name."""
    axis: Axis
    labels: tuple[str, ...]
    """In the table's order. Several, if it names a group or a level that they share."""
    sureness: Sureness
    change: Change | None = None
    """Whether the labels add or remove something, as `+ X` and `w/o X` do."""
    role: Role | None = None
    """For words such as "our model" and "the baseline"."""


class Scope(NamedTuple):
    """The tables that a sentence may be about, and what says so."""

    tables: tuple[str, ...]
    basis: Literal["sentence", "passage", "nearby", "section", "paper"]


class _Entry(NamedTuple):
    labels: tuple[str, ...]
    sureness: Sureness
    change: Change | None
    level: str


class MentionIndex:
    """An index of the labels of one paper's tables. It is built when it is first searched.

    The paper's `sentences` and `title` tell which system is its own, and where it cites its tables.
    """

    def __init__(
        self,
        tables: Iterable[LoadedTable],
        sentences: Sequence[Sentence] = (),
        title: str | None = None,
    ) -> None:
        self.tables = {it.name: it for it in tables}
        self._sentences = sentences
        self._title = title
        self._found: dict[str, dict[str, list[Mention]]] = {}
        self._own: dict[tuple[str, Axis], tuple[str, ...]] = {}
        self._baselines: dict[tuple[str, Axis], tuple[str, ...]] = {}

    def find(self, text: str, table: str, at_least: Sureness = Sureness.SHORTENED) -> list[Mention]:
        """What `text` names in one table, in the text's order.

        Where names overlap the longest wins. Two mentions share a span only if the words name
        both rows and columns.
        """
        if text not in self._found:
            self._found[text] = self._candidates(text)
        found = [*self._found[text].get(table, ()), *self._roles(text, table)]
        return _longest(text, [it for it in found if it.sureness >= at_least]) if found else []

    def scope(self, sentence: Sentence) -> Scope:
        """The tables that it or its passage cites, else those cited just before or in its section.

        Failing all of those, it is every table.
        """
        by_passage, by_section = self._citations
        before = (by_passage.get(sentence.passage - it - 1) for it in range(_PASSAGES_BACK))
        nearby = next((it for it in before if it and it.section == sentence.section), None)
        for scope in (
            Scope(sentence.tables, "sentence"),
            Scope(sentence.passage_tables, "passage"),
            Scope(nearby.passage_tables if nearby else (), "nearby"),
            Scope(tuple(by_section.get(sentence.section, ())), "section"),
        ):
            if known := tuple(it for it in scope.tables if it in self.tables):
                return Scope(known, scope.basis)
        return Scope(tuple(self.tables), "paper")

    def labels(self, table: str, axis: Axis) -> list[str]:
        loaded = self.tables[table]
        return list(loaded.cells) if axis == "row" else loaded.grid.columns

    def own(self, table: str, axis: Axis) -> tuple[str, ...]:
        """The labels of the paper's own systems: those that say so, else those of its name.

        Failing those, they are the few rows that end a table of cited work.
        """
        if (table, axis) not in self._own:
            marked = tuple(filter(is_marked_own, self.labels(table, axis)))
            entries = (self._index.get(key, {}).get((table, axis)) for key in self._own_keys)
            named = marked or next((it.labels for it in entries if it), ())
            if not named and axis == "row":
                named = after_cited_rows(self.tables[table])
            self._own[table, axis] = named
        return self._own[table, axis]

    def is_own_name(self, text: str) -> bool:
        """Whether all of `text` is a name that the paper gives its own system."""
        return exact_key(words_of(text)) in self._own_keys

    def baselines(self, table: str, axis: Axis) -> tuple[str, ...]:
        if (table, axis) not in self._baselines:
            self._baselines[table, axis] = baseline_labels(self.labels(table, axis))
        return self._baselines[table, axis]

    @cached_property
    def _index(self) -> dict[str, dict[tuple[str, Axis], _Entry]]:
        index: dict[str, dict[tuple[str, Axis], _Entry]] = {}
        for table in self.tables:
            for axis in AXES:
                headed = _headed_settings(self.tables[table]) if axis == "row" else {}
                for key, entry in _entries(self.labels(table, axis), headed):
                    index.setdefault(key, {})[table, axis] = entry
        return index

    @cached_property
    def _exact_keys(self) -> list[str]:
        return sorted(it for it in self._index if it[0] == "=")

    @cached_property
    def _meanings(self) -> set[str]:
        """Of the words of all labels, so that a run of other words needs no look-up."""
        words = (it for key in self._index if key[0] != "=" for it in key.split())
        return {it.lstrip("+-") for it in words} | {"+", "-"}

    @cached_property
    def _own_keys(self) -> list[str]:
        labels = (it for table in self.tables for axis in AXES for it in self.labels(table, axis))
        names = own_names(labels, self._title, self._sentences)
        return list(dict.fromkeys(exact_key(words_of(it)) for it in names))

    @cached_property
    def _citations(self) -> tuple[dict[int, Sentence], dict[str | None, dict[str, None]]]:
        by_passage = {it.passage: it for it in self._sentences if it.passage_tables}
        by_section: dict[str | None, dict[str, None]] = {}
        for it in by_passage.values():
            if it.section:
                by_section.setdefault(it.section, {}).update(dict.fromkeys(it.passage_tables))
        # A float stands where it fits, so its caption says nothing about the text after it.
        return {at: it for at, it in by_passage.items() if it.kind != "caption"}, by_section

    def _runs(self, text: str) -> Iterator[tuple[list[Word], str]]:
        """Each run of words that may be a name, with a key to look it up by."""
        meanings, keys = self._meanings, self._exact_keys
        words = [_abbreviated(it, meanings) for it in words_of(text)]
        for at, first in enumerate(words):
            if (
                at
                and words[at - 1].end == first.start
                and "+" not in (words[at - 1].text, first.text)
            ):
                continue
            ends = range(at + 1, min(at + MOST_WORDS, len(words)) + 1)
            for end in ends:
                key = exact_key(words[at:end]) if end > at + 1 else f"={first.text}"
                place = bisect_left(keys, key)
                if place == len(keys) or not keys[place].startswith(key):
                    break
                yield words[at:end], key
            for end in ends if first.meaning in meanings else ():
                last = words[end - 1]
                if end > at + 1 and _PAUSE.search(text, words[end - 2].end, last.start):
                    break
                if last.meaning in meanings:
                    yield words[at:end], loose_key(words[at:end])
                elif last.meaning:
                    break

    def _candidates(self, text: str) -> dict[str, list[Mention]]:
        found: dict[str, list[Mention]] = {}
        for run, key in self._runs(text):
            for (table, axis), entry in self._index.get(key, {}).items():
                if sureness := _sureness(text, run, entry, is_loose=key[0] != "="):
                    span = run[0].start, _after_brackets(text, run[0].start, run[-1].end)
                    found.setdefault(table, []).append(
                        Mention(*span, table, axis, entry.labels, sureness, entry.change)
                    )
        for name in _CAPITALIZED.finditer(text):
            initials = "".join(filter(str.isupper, name[0]))
            for (table, axis), entry in self._index.get(f"={initials.lower()}", {}).items():
                if initials in entry.level and entry.sureness > Sureness.FRAGMENT:
                    most = Sureness.SHORTENED if len(initials) > 2 else Sureness.FRAGMENT
                    sureness = min(entry.sureness, most)
                    found.setdefault(table, []).append(
                        Mention(*name.span(), table, axis, entry.labels, sureness, entry.change)
                    )
        return found

    def _roles(self, text: str, table: str) -> Iterator[Mention]:
        for start, end, role, sureness in role_words(text):
            for axis in AXES:
                if labels := (self.own if role == "own" else self.baselines)(table, axis):
                    yield Mention(start, end, table, axis, labels, sureness, role=role)
                    break


def named_together(mentions: Collection[Mention]) -> tuple[str, ...]:
    """The labels that mentions of one axis pick out together.

    Those that share labels narrow each other ("BLEU on En-De"). Those that share none are
    alternatives ("En-De and En-Fr").
    """
    counts = Counter(label for mention in mentions for label in mention.labels)
    picked: dict[str, None] = {}
    for mention in mentions:
        most = max(counts[it] for it in mention.labels)
        picked.update({it: None for it in mention.labels if counts[it] == most})
    return tuple(picked)


def _headed_settings(table: LoadedTable) -> dict[str, list[str]]:
    """For each row, its bare numbers with their headings: "4 layers" for a 4 under `# Layers`."""
    return {
        row.label: [
            f"{text} {_NUMBER_OF.sub('', heading)}"
            for heading, text in row.label_parts.items()
            if text[:1].isdigit() and not text[-1].isalpha()
        ]
        for row in table.grid.rows
    }


def _entries(labels: Sequence[str], headed: dict[str, list[str]]) -> Iterator[tuple[str, _Entry]]:
    """Each key with the labels that it fits best: beside a row BERT, "BERT" is not BERT-large."""
    best: dict[str, tuple[_Entry, dict[str, None]]] = {}
    for label in labels:
        levels = label.split(LABEL_JOINER)
        for level in [*levels, *headed.get(label, ())]:
            for key, sureness, change in spellings_of(level):
                if level not in levels and sureness < Sureness.RESPELLED:
                    continue
                if key not in best or best[key][0].sureness < sureness:
                    best[key] = _Entry((), sureness, change, level), {}
                if best[key][0].sureness == sureness:
                    best[key][1][label] = None
    for key, (entry, fitting) in best.items():
        yield key, entry._replace(labels=tuple(fitting))


def _abbreviated(word: Word, known: Collection[str]) -> Word:
    """A label may cut a long word short: `disc` for "discriminative"."""
    if word.meaning not in known:
        for length in range(min(len(word.meaning) - 4, _LONGEST_ABBREVIATION), 3, -1):
            if word.meaning[:length] in known:
                return word._replace(meaning=word.meaning[:length], is_cut=True)
    return word


def _after_brackets(text: str, start: int, end: int) -> int:
    return end + (text[end : end + 1] == ")" and "(" in text[start:end])


def _sureness(text: str, run: Sequence[Word], entry: _Entry, is_loose: bool) -> Sureness | None:
    """A label such as `All`, `IT` or `P` is also an ordinary word, so its case must agree."""
    first = run[0]
    if is_loose and any(it.is_cut for it in run):
        if len(run) == 1 and f"{first.meaning}." not in entry.level.lower():
            return Sureness.FRAGMENT if entry.level.isupper() else None
        return min(entry.sureness, Sureness.SHORTENED)
    if len(run) > 1 or not first.text.isalpha():
        return entry.sureness
    written = text[first.start : first.end]
    if FUNCTION_WORD.fullmatch(first.text) or len(written) == 1:
        capital = not written.islower() and (first.start > 0 or written[1:].isupper())
        if not (written in entry.level and (capital or not written.isascii())):
            return None
    return entry.sureness


def _longest(text: str, candidates: list[Mention]) -> list[Mention]:
    kept: dict[tuple[int, int, Axis], Mention] = {}
    taken: dict[int, Mention] = {}
    for it in sorted(candidates, key=lambda it: (it.start - it.end, -it.sureness)):
        rivals = [taken[at] for at in range(it.start, it.end) if at in taken]
        if all((on.start, on.end, on.sureness) == (it.start, it.end, it.sureness) for on in rivals):
            kept.setdefault((it.start, it.end, it.axis), it)
            taken.update(dict.fromkeys(range(it.start, it.end), it))
        elif it.role and (key := (it.start, it.end, it.axis)) in kept:
            kept[key] = replace(kept[key], role=it.role)
    found = [it for _, it in sorted(kept.items())]
    # Each part of LLaMA-65B may be a level of a label, but the end of "non-causal" names nothing.
    for _ in range(2):
        found = [it for it in found if not _is_cut_short(text, it, taken)]
        taken = {at: it for it in found for at in range(it.start, it.end)}
    return found


def _is_cut_short(text: str, mention: Mention, taken: Collection[int]) -> bool:
    """Whether the name goes on in the text, with words that name nothing in this table."""
    start = mention.start
    if start > 1 and _HYPHENATED.match(text, start - 2) and start - 2 not in taken:
        return True
    rest = _CONTINUATION.match(text, mention.end)
    return bool(rest and not mention.role and rest.end() - 1 not in taken)
