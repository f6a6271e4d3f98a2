"""Finds the lines of a table that a ranking's subject and rival stand for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from quality.labels import LABEL_JOINER
from tasks.extract.rankings import Span, StatedRanking
from tasks.resolve.label_spellings import Sureness, words_of
from tasks.resolve.mentions import Mention, MentionIndex, named_together
from tasks.resolve.metrics import metric_named
from tasks.resolve.rankings.lines import MOST_LINES, Pairing, SystemLines
from tasks.resolve.rankings.words import (
    ClauseWords,
    beyond_rivals,
    names_other_quantity,
    telling,
    varies_system,
)

_LIST_SEPARATOR = re.compile(r",|\band\b|\bor\b|&|\bas well as\b")
_MINUS = re.compile(r"(?<![\w)])[-–]|−")
_IMPERSONAL = r"\b(?:performances?|results?|scores?|accuracy|there|we)$"
_TRAINING = r"^ ?(?:(?:the )?(?:models?|systems?) )?(?:pre-?|fine-?)?(?:train|tun)(?:ing|ed) $"
_EXAMPLES = re.compile(r"\b(?:such as|like|including|namely)\b")
_WHICH = ("which", ", which", " which")
_ASIDE = re.compile(r" ?\(([^()]*)\)")
_NO_VARIANT = re.compile(
    r"\d\.\d|%|et al|\d{4}|^(?-i:[A-Z-]{2,})$|\bours?\b|\b(?:line|row|tab|sec|see|§)", re.I
)
_EVERY_RIVAL = r"\b(?:all|every|any|both|best|strongest|the (?:\w+ )?others?|rest|state.of|sota)\b"
_TRIED = r"(?: all)? the \w+ (?:tested|compared|evaluated|studied|considered)\W*$"
_SUBSET = (
    r"\b(?:baselines?|previous|prior|existing|our"
    rf"|among(?:st)?(?! all (?:the )?\w+\W*$|{_TRIED}))\b"
)
_BASELINES = r"^\W*(?:among (?:all )?(?:the )?)?baselines?\W*$"
_EARLIER_WORK = r"\b(?:baselines?|previous|prior|existing|earlier)\b"
_SOME_RIVALS = r"\b(?:most|many|some|several|almost|nearly|majority|few)\b"
_UNNAMED_RIVALS = (
    r"\b(?:others?|previous|prior|existing|earlier|comp[ae]\w+|rest|baselines?|all|state.of|sota"
    r"|alternatives)\b"
)


@dataclass
class Contest:
    """One subject against one rival, in each group of lines that has both."""

    pairings: list[Pairing]
    every_rival: bool = False
    """Whether the subject is to beat all of a pairing's rivals, and not just one."""
    open_field: bool = False
    """Whether the rivals are all the other lines, of which the authors may mean only some."""
    inverted: bool = False
    """Whether the subject's lines lack what is spoken of, as `w/o X` does in "X helps"."""


@dataclass
class Arms:
    """What a clause compares along one axis of a table."""

    contests: list[Contest]
    used: list[Mention]
    doubts: list[str] = field(default_factory=list)


def within(mentions: Sequence[Mention], *spans: Span) -> list[Mention]:
    return [it for it in mentions if any(start <= it.start < end for start, end in spans)]


def restated(ranking: StatedRanking, words: ClauseWords, named: Sequence[Mention]) -> StatedRanking:
    """The same ranking with a named system as its subject, and any other as its rival."""
    subjects = within(named, ranking.subject)
    if ranking.rival and not subjects and within(named, ranking.rival):
        is_unnamed = words.says(ranking.subject, _UNNAMED_RIVALS)
        is_unnamed &= not words.text.startswith(_WHICH, ranking.subject[1])
        if is_unnamed and not beyond_rivals(words.within(ranking.subject)):
            # "Earlier methods beat X" says that X is worse than they are.
            return replace(
                ranking, subject=ranking.rival, rival=ranking.subject, sign=-ranking.sign
            )
    objects = within(named, ranking.measure)
    if ranking.form == "change" and not (ranking.rival or ranking.literal) and objects:
        improved = {label for it in objects for label in it.labels}
        if subjects and not any(it.change or improved & set(it.labels) for it in subjects):
            # "X improves the baseline".
            return replace(ranking, rival=ranking.measure, measure=(0, 0))
    return ranking


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.lower()))


def _after_aside(text: str, at: int) -> int:
    return aside.end() if (aside := _ASIDE.match(text, at)) else at


class ArmReader:
    """Reads the subject and the rival of one ranking as lines along one axis of one table."""

    def __init__(
        self,
        ranking: StatedRanking,
        words: ClauseWords,
        mentions: Sequence[Mention],
        lines: SystemLines,
        index: MentionIndex,
    ) -> None:
        self._ranking, self._words, self._lines, self._index = ranking, words, lines, index
        self._mentions = mentions
        self._systems = [it for it in mentions if it.axis == lines.axis]
        self._doubts: list[str] = []
        self._subjects: set[str] = set()
        self._ignored: list[Mention] = []

    def read(self) -> Arms | None:
        ranking = self._ranking
        span, named = self._subject()
        subjects = self._alternatives(named)
        if not subjects or not self._is_explained(span, named):
            return None
        rival_names = within(self._systems, ranking.rival) if ranking.rival else []
        self._subjects = {label for it in subjects for label in it}
        changes = {it.change for it in named} - {None}
        inverted = self._says_removed(span, named) != ("removed" in changes)
        if inverted and (ranking.rival or ranking.form == "superlative" or not changes):
            return None
        contests: list[Contest] = []
        for labels in subjects:
            if ranking.rival and rival_names:
                found = list(self._against_named(labels, ranking.rival, rival_names))
            elif ranking.rival:
                found = list(self._against_unnamed(labels, ranking.rival))
            else:
                found = list(self._against_unstated(labels, bool(changes), inverted))
            if not found:
                return None
            contests += found
        return Arms(contests, [*named, *rival_names, *self._ignored], self._doubts)

    def _subject(self) -> tuple[Span, list[Mention]]:
        ranking, words = self._ranking, self._words
        compares_conditions = ranking.rival and words.says(ranking.rival, r"^ (?:on|in|for|when)\b")
        named = within(self._systems, ranking.subject)
        if not compares_conditions:
            named = [it for it in named if not self._is_metric(it)]
        if named:
            named = self._without_strays(named)
            # In "the mean of A and B", only the mean is ranked.
            head, end = named[0], _after_aside(words.text, named[0].end)
            is_name = not head.role and head.sureness > Sureness.FRAGMENT
            if is_name and words.text.startswith(" of ", end):
                self._ignored += within(self._mentions, (end, ranking.subject[1]))
                return (ranking.subject[0], end), [head]
            return ranking.subject, named
        # "Accuracy drops without X" and "A is better on X than on Y" name the lines later.
        left = words.unnamed([ranking.subject], self._mentions)
        unnamed = telling(left, self._lines.metric_words | self._lines.caption_words)
        impersonal = words.says(ranking.subject, _IMPERSONAL)
        impersonal |= words.says(ranking.subject, r"^ ?an?\b[\w ]*$") and ranking.form == "change"
        impersonal |= bool(within(self._mentions, ranking.subject))
        if words.says(ranking.subject, _TRAINING):
            for span in ranking.scopes:
                if span[0] == ranking.subject[1] and (found := within(self._systems, span)):
                    return span, found
        if compares_conditions or (impersonal and not unnamed):
            for span in (ranking.measure, *ranking.scopes):
                found = [it for it in within(self._systems, span) if not self._is_metric(it)]
                introduced = r"\b(?:with|without|using|adding|removing|when|by)\b"
                introduced += r"|^\W*for\b" * bool(ranking.rival or ranking.form == "superlative")
                introduced += r"|^\W*at\b" * (ranking.form == "superlative")
                if found and (compares_conditions or words.says(span, introduced)):
                    return span, found
        return ranking.subject, []

    def _is_metric(self, mention: Mention) -> bool:
        return metric_named(self._words.text[mention.start : mention.end]) is not None

    def _says_removed(self, span: Span, named: Sequence[Mention]) -> bool:
        text = self._words.text
        dashed = any(_MINUS.search(text, max(0, it.start - 3), it.end) for it in named if it.change)
        words = words_of(text[slice(*span)])
        return dashed or any(it.meaning == "-" for it in words)

    def _alternatives(self, named: Sequence[Mention]) -> list[tuple[str, ...]]:
        """The lines of each system in a list. One whose words fit no line is left out."""
        listed: list[list[Mention]] = []
        for it in named:
            if listed and not _LIST_SEPARATOR.search(
                self._words.text, listed[-1][-1].end, it.start
            ):
                listed[-1].append(it)
            else:
                listed.append([it])
        systems = [self._lines.with_members(self._one_system(it)) for it in listed]
        return [it for it in systems if 0 < len(it) <= MOST_LINES]

    def _one_system(self, named: Sequence[Mention]) -> tuple[str, ...]:
        # In "the LSTM baseline", the name says more than the role.
        names = [it for it in named if not it.role] or named
        if len(names) == 1 and len(named) == 1:
            return names[0].labels
        for mentions in (named, names):
            together = named_together(mentions)
            if set(together) <= set.intersection(*(set(it.labels) for it in mentions)):
                return together
        # "X with A" is the line `A + X`, which neither name gives alone.
        text = self._words.text
        wanted = {word.meaning for it in names for word in words_of(text[it.start : it.end])}
        labels = dict.fromkeys(label for it in names for label in it.labels)
        return tuple(
            it for it in labels if wanted - {"", "+"} <= {word.meaning for word in words_of(it)}
        )

    def _is_explained(self, span: Span, named: Sequence[Mention]) -> bool:
        """Whether the phrase can stand for the named lines. Words that are left raise a doubt."""
        left = self._words.unnamed([span], self._mentions)
        if names_other_quantity(left):
            return False
        # In "larger models such as X", the first words only describe X.
        if example := _EXAMPLES.search(self._words.text, span[0], named[0].start):
            left = [it for it in left if it.start >= example.end()]
        changed = any(it.change for it in named)
        left = [it for it in left if not (changed and it.meaning in ("+", "-"))]
        rest = [it for it in beyond_rivals(left) if it.meaning not in self._lines.metric_words]
        # In "the model with a gate (M2)", the brackets say which line it is.
        is_glossed = self._words.text.endswith(("(", "(the "), 0, named[-1].start)
        if varies_system(left) and not is_glossed:
            return False
        if self._words.text.startswith(_WHICH, span[1]):
            self._doubts.append('"which" may refer to something else')
        aside = _ASIDE.match(self._words.text, named[-1].end, span[1])
        is_remark = not aside or _NO_VARIANT.search(aside[1]) or not telling(words_of(aside[1]))
        if aside and not (is_remark or within(self._mentions, aside.span())):
            self._doubts.append(f'no label has "({aside[1]})"')
        if rest:
            self._doubts.append(f'no label has the word "{rest[0].text}"')
        vague = [it for it in named if self._is_vague(it)]
        if vague:
            written = self._words.text[vague[0].start : vague[0].end]
            self._doubts.append(f'"{written}" is only a part of a label')
        if len(vague) < len(named) or any(it.role for it in named):
            return True
        rival = self._ranking.rival
        is_phrase = any(len(words_of(self._words.text[it.start : it.end])) > 1 for it in named)
        return not rest and (is_phrase or bool(rival and within(self._systems, rival)))

    def _is_vague(self, mention: Mention) -> bool:
        """Whether it is an ordinary word that a label happens to have."""
        written = self._words.text[mention.start : mention.end]
        if mention.sureness > Sureness.FRAGMENT or mention.change or not written[1:].islower():
            return False
        # `gr_def 58.4%` and `Beam 4` have no other words, so their words are their whole name.
        spelled = _letters(written)
        return all(_letters(it.rpartition(LABEL_JOINER)[2]) != spelled for it in mention.labels)

    def _without_strays(self, named: list[Mention]) -> list[Mention]:
        """Beside a whole name, a word that some other label happens to have names nothing."""
        whole = {label for it in named if it.sureness > Sureness.SHORTENED for label in it.labels}
        vague = [it for it in named if whole and not it.role and self._is_vague(it)]
        strays = [it for it in vague if whole.isdisjoint(it.labels)]
        if strays:
            self._ignored += strays
            self._doubts.append(f"it may mean {strays[0].labels[0]}")
        return [it for it in named if it not in strays]

    def _against_named(
        self, subjects: Sequence[str], span: Span, named: Sequence[Mention]
    ) -> Iterator[Contest]:
        is_removal = any(it.change == "removed" for it in named)
        if not self._is_explained(span, named) or self._says_removed(span, named) != is_removal:
            return
        every = self._words.says(span, r"\b(?:all|every|any)\b")
        every &= not self._words.says(span, _SOME_RIVALS)
        listed = self._alternatives(named)
        if len(self._subjects) > len(subjects):
            # "A and B beat C and D" may pair them off.
            listed = [tuple(label for it in listed for label in it)]
        for labels in listed:
            rivals, own = set(labels), set(subjects)
            # In "X-large beats X", the wider name stands for its other lines.
            left = [it for it in subjects if it not in rivals or own < rivals]
            right = [it for it in labels if it not in own or rivals < own]
            if left and right:
                yield Contest(self._lines.paired(left, right), every)

    def _against_unnamed(self, subjects: Sequence[str], span: Span) -> Iterator[Contest]:
        """For a rival such as "it" or "all other methods", or one that no label fits."""
        words = self._words
        narrowed = beyond_rivals(words.unnamed([span], self._mentions))
        if names_other_quantity(narrowed) or words.says(span, r"^\W*(?:\d|on |in )"):
            return
        if words.says(span, r"^\W*(?:it|them)\W*$") and (earlier := self._named_earlier(subjects)):
            yield Contest(self._lines.paired(subjects, earlier))
            return
        if not words.says(span, _UNNAMED_RIVALS):
            if within(self._mentions, span):
                return
            self._doubts.append("the table has no line with its rival's name")
        if narrowed:
            self._doubts.append(f'no label has the word "{narrowed[0].text}"')
        every = words.says(span, _EVERY_RIVAL) and not (narrowed or words.says(span, _SOME_RIVALS))
        # In "A trails B but beats all baselines", B is none of them.
        left_out = self._named_between(span)
        if words.says(span, _EARLIER_WORK):
            left_out += self._own
            if words.says(span, r"\bother baselines") and not self._own:
                self._doubts.append("no label says which systems are the baselines")
        yield from self._against_others(subjects, every, left_out)

    @property
    def _own(self) -> tuple[str, ...]:
        return self._index.own(self._lines.table.name, self._lines.axis)

    def _named_between(self, rival: Span) -> list[str]:
        between = within(self._systems, (self._ranking.subject[1], rival[0]))
        clause = within(between, self._ranking.measure, *self._ranking.scopes)
        return [label for it in between if it not in clause for label in it.labels]

    def _against_unstated(
        self, subjects: Sequence[str], is_change: bool, inverted: bool
    ) -> Iterator[Contest]:
        """For "X is the best", "removing X hurts" and "X does better"."""
        ranking, lines = self._ranking, self._lines
        if ranking.form == "superlative":
            spans = (ranking.measure, *ranking.scopes)
            subsets = [it for it in spans if self._words.says(it, _SUBSET)]
            if self._own and len(subsets) == 1 and self._words.says(subsets[0], _BASELINES):
                yield from self._against_others(subjects, every=True, left_out=self._own)
                return
            if any(within(self._systems, it) for it in subsets):
                self._doubts.append("it ranks only some of the lines")
            yield from self._against_others(subjects, every=not subsets)
        elif is_change:
            pairings = [Pairing([it], lines.bases(it), (it,)) for it in subjects]
            if all(it.rivals for it in pairings):
                yield Contest(pairings, inverted=inverted)
        # "X improves with more data" compares X with itself.
        elif not (ranking.form == "change" and self._words.says(ranking.measure, r"^ with\b")):
            self._doubts.append("it does not say what it compares with")
            baselines = self._index.baselines(lines.table.name, lines.axis)[:MOST_LINES]
            if ranking.form != "change" and (earlier := self._named_earlier(subjects)):
                yield Contest(lines.paired(subjects, earlier))
            elif baselines and not set(baselines) & set(subjects):
                yield Contest(lines.paired(subjects, baselines))
            elif any(cell.system for cell in lines.cells(subjects[0])):
                yield from self._against_others(subjects, every=False)

    def _named_earlier(self, subjects: Sequence[str]) -> list[str]:
        """The other systems that the sentence names before this clause's subject."""
        ranking = self._ranking
        earlier = within(self._systems, (0, ranking.subject[0]))
        confining = within(earlier, *ranking.scopes)
        named = [it for it in earlier if it not in confining and it.sureness > Sureness.FRAGMENT]
        labels = [it.labels for it in named if not set(it.labels) & set(subjects)]
        return [label for it in labels for label in it][:MOST_LINES]

    def _against_others(
        self, subjects: Sequence[str], every: bool, left_out: Sequence[str] = ()
    ) -> Iterator[Contest]:
        lines = self._lines
        if len(lines.labels) > MOST_LINES:
            return
        if others := lines.others({*self._subjects, *left_out}, self._own):
            yield Contest(lines.paired(subjects, others), every, open_field=True)
