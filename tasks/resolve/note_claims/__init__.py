"""Ties a note's credits to a paper's systems, where the rules for papers' sentences need help.

A note cites no table, seldom names its baseline, and may leave its subject unsaid. `tables` adds
the changes that labels imply, `accounts` says which a sentence credits, `gains` and `ranges` find
the comparisons behind a bare figure, and `effects` those behind none. `places` holds them against
the data that the sentence names.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from tasks.extract.credits import StatedCredit
from tasks.extract.credits.wording import REMOVES
from tasks.extract.notes.claim_sentences import ClaimSentence
from tasks.extract.notes.passages import word_set
from tasks.extract.rankings import StatedRanking
from tasks.extract.sentences import Sentence, split_sentences
from tasks.resolve.credits import CreditResolver
from tasks.resolve.credits.admissions import Admissions
from tasks.resolve.credits.changes import Change
from tasks.resolve.credits.ties import Tie
from tasks.resolve.credits.wording import find_abbreviations
from tasks.resolve.figures.gaps import AVERAGE
from tasks.resolve.figures.numbers import NumberIndex
from tasks.resolve.mentions import MentionIndex
from tasks.resolve.note_claims.accounts import NoteCredit, Wording
from tasks.resolve.note_claims.effects import tie_effect
from tasks.resolve.note_claims.gains import NoteTie, tie_gain, tie_scores
from tasks.resolve.note_claims.places import Place
from tasks.resolve.note_claims.ranges import Comparison
from tasks.resolve.note_claims.tables import NoteTable
from tasks.resolve.rankings import RankingResolver
from tasks.resolve.techniques import techniques_of
from tasks.resolve.vocabulary import Vocabulary
from warehouse.rows.papers import CellRow

__all__ = ["NoteCredits", "NoteTable", "NoteTie", "PaperSystems"]

_MOST_TABLES = 60
_WORD = re.compile(r"[^\W\d_]{2,}(?:-[^\W\d_]+)*")
_START = 6
_EVERYDAY = word_set("the and with without of on in to for from by no only all model models et al")
_ADMITS = re.compile(
    r"\b(?:also|too|as well|however|but|al?though|together|both|differ\w*|in addition"
    r"|additionally|at the same time|simultaneous\w*|caveat|unlike|whereas|while|alongside"
    r"|along with|longer|larger|bigger|baselines?|compar\w+|instead of|rather than|in place of"
    r"|becomes?|(?:doubl|switch|swap|chang|revert|drop)\w*)\b|→",
    re.IGNORECASE,
)


class PaperSystems:
    """One paper's systems and what its own text says of them. All of its notes share this."""

    def __init__(
        self,
        tables: Mapping[str, NoteTable],
        sentences: Sequence[Sentence],
        mentions: MentionIndex,
        vocabulary: Vocabulary,
    ) -> None:
        self.tables = {name: it for name, it in tables.items() if len(it.systems) > 1}
        self.short_tables = [it for it in self.tables.values() if it.is_short][:_MOST_TABLES]
        self.sentences = sentences
        self.mentions = mentions
        self.rankings = RankingResolver(mentions)
        self.vocabulary = vocabulary

    @cached_property
    def with_factors(self) -> dict[str, NoteTable]:
        return {name: it for name, it in self.tables.items() if it.level_names}

    @cached_property
    def numbers(self) -> NumberIndex:
        return NumberIndex(self.mentions.tables.values())

    @cached_property
    def abbreviations(self) -> dict[str, str]:
        captions = (it.loaded.printed.caption or "" for it in self.tables.values())
        return find_abbreviations((it.text for it in self.sentences), captions)

    def may_name_a_system(self, text: str) -> bool:
        """A quick test, which spares most sentences the search for labels."""
        return not self._words.isdisjoint(_starts_of_words(text))

    @cached_property
    def _words(self) -> set[str]:
        tables = self.tables.values()
        names = [it.label for table in tables for it in table.systems]
        names += [it for table in tables for it in table.level_names]
        return {it for name in set(names) for it in _starts_of_words(name)}


def _starts_of_words(text: str) -> set[str]:
    """So that "pre-norm" shares one with PreNorm."""
    words = _WORD.findall(text.lower())
    squeezed = (it.replace("-", "") for it in words)
    parts = (part for it in words for part in it.split("-"))
    return {it[:_START] for it in (*squeezed, *parts) if it not in _EVERYDAY}


class NoteCredits:
    """Ties the credits of one note. `said` has the same sentences as typed, and `subject` its
    title and keywords."""

    def __init__(
        self,
        paper: PaperSystems,
        sentences: Sequence[Sentence],
        said: Sequence[ClaimSentence],
        subject: str,
    ) -> None:
        self._said = said
        self._paper = paper
        self._sentences = sentences
        self._subject = subject
        self._techniques = techniques_of(paper.vocabulary)
        self._resolver = CreditResolver(paper.with_factors, sentences, paper.mentions)
        self._resolver.abbreviations = paper.abbreviations

    def place(self, sentence: int) -> Place:
        return Place(self._sentences[sentence].text, self._paper.mentions, self._paper.vocabulary)

    def ties(self, stated: StatedCredit) -> list[NoteTie]:
        """By the rules for a paper's sentences, and failing those by the note's subject."""
        if not self._paper.with_factors:
            return []
        credit, place = self._credit(stated), self.place(stated.sentence)
        tables = list(filter(credit.may_credit, self._tables_with_factors(stated.sentence)))
        gains = (tie_gain(credit, place, tables, it) for it in stated.amounts if it.gain)
        # Those rules know no mean that a table does not print, and take "it" for any technique.
        goes_first = credit.has_pronoun or AVERAGE.search(credit.credit.text.text)
        found = [] if goes_first else list(self._as_in_a_paper(credit, place))
        found = found or tie_scores(credit, place, tables) or list(filter(None, gains))
        if not found and goes_first:
            found = list(self._as_in_a_paper(credit, place))
        return [self._excused(it, credit) for it in found]

    def effect(self, ranking: StatedRanking) -> tuple[Comparison, str] | None:
        """The comparison behind a ranking whose subject is a technique, and its factor."""
        text, paper = self._sentences[ranking.sentence].text, self._paper
        if REMOVES.search(text, *ranking.subject):
            return None
        subject, rival = (
            it and Wording(text[slice(*it)], self._techniques, self._paper.abbreviations)
            for it in (ranking.subject, ranking.rival)
        )
        clause = "; ".join(text[slice(*it)] for it in (ranking.measure, *ranking.scopes))
        place = Place(clause, paper.mentions, paper.vocabulary)
        tables = self._tables_with_factors(ranking.sentence)
        return tie_effect(ranking, subject, rival or None, place, tables) if subject else None

    def of_cells(
        self,
        stated: StatedCredit,
        table: str,
        pairs: Sequence[tuple[CellRow, CellRow]],
    ) -> NoteTie | None:
        """What a sentence credits, if other rules have tied it to two systems of a table."""
        if not (found := self._paper.tables.get(table)):
            return None
        places = [(found.place_of(one), found.place_of(other)) for one, other in pairs]
        columns = [one[1] for one, other in places if one and other and one[1] == other[1]]
        systems = {(other[0], one[0]) for one, other in places if one and other}
        if len(columns) != len(pairs) or len(systems) != 1:
            return None
        ((baseline, treatment),) = systems
        credit = self._credit(stated)
        if not (account := credit.account(found, baseline, treatment)):
            return None
        tie = Tie(found, baseline, treatment, columns[0], account, "gain")
        return self._excused(NoteTie(found, tie, columns), credit)

    def unadmitted(self, found: NoteTie, texts: Iterable[tuple[str, bool]]) -> list[Change]:
        """The uncredited changes that none of the note's texts speaks of.

        Each text comes with whether it stands beside the claim. One that does not must name the
        change plainly, and as a difference.
        """
        left = found.tie.account.having("uncredited")
        changes = list(found.tie.account.statuses)
        for text, is_beside in texts:
            for each in [text] if is_beside else filter(_ADMITS.search, split_sentences(text)):
                wording = Wording(each, self._techniques, self._paper.abbreviations)
                mentioned = wording.mentions(found.table, changes, plainly=not is_beside)
                left = [it for it in left if it not in mentioned]
        return left

    def _tables_with_factors(self, sentence: int) -> list[NoteTable]:
        cited = self._sentences[sentence].tables
        tables = (it for it in self._paper.short_tables if not cited or it.loaded.name in cited)
        return [it for it in tables if it.level_names]

    def _credit(self, stated: StatedCredit) -> NoteCredit:
        own = self._said[stated.sentence]
        text, context = own.text, own.lead_up
        if stated.continues is not None:
            text = f"{self._said[stated.continues].text} {text}"
        return NoteCredit(
            stated, text, [*context, self._subject], self._techniques, self._paper.abbreviations
        )

    def _as_in_a_paper(self, credit: NoteCredit, place: Place) -> Iterator[NoteTie]:
        if not self._paper.may_name_a_system(credit.credit.text.text):
            return
        amounts = credit.credit.stated.amounts
        is_list = sum(not it.gain for it in amounts) > 2 and not any(it.paired for it in amounts)
        for tie in self._resolver.ties(credit.credit.stated):
            table = self._paper.tables[tie.table.loaded.name]
            cell = table.cell(tie.treatment, tie.column)
            # Notes list many scores in one sentence, and any two of a column may be among them.
            is_by_chance = is_list if tie.basis == "scores" else tie.account.guessed or not tie.sure
            if not cell or is_by_chance or place.rules_out([cell]):
                continue
            if any(it in table.technique_names for it in tie.account.statuses):
                account = credit.account(table, tie.baseline, tie.treatment)
                if not (account and credit.names_first(table, account)):
                    continue
                tie = replace(tie, account=account)
            # Words that name no change may mean anything in a note, which ranges more widely.
            is_sure = tie.sure and not tie.account.guessed
            yield NoteTie(table, replace(tie, sure=is_sure), [tie.column])

    @cached_property
    def _admissions(self) -> Admissions:
        sentences = [*self._sentences, *self._paper.sentences]
        return Admissions(sentences, self._paper.abbreviations, ())

    def _excused(self, found: NoteTie, credit: NoteCredit) -> NoteTie:
        """The sentence may be about a whole system, or credit a name for several changes.

        The note or its paper may define that name. That the paper admits a change is no excuse
        for a note that leaves it out.
        """
        if not (tie := found.tie).is_confounded:
            return found
        at = credit.credit.stated.sentence
        excused = self._admissions.applied(tie, at).account.having("bundled")
        statuses = dict(tie.account.statuses)
        mentioned = credit.mentions(found.table, list(statuses))
        for change in tie.account.having("uncredited"):
            if change in excused and change not in found.table.technique_names:
                statuses[change] = "bundled"
            elif change in mentioned and change.source != "name":
                statuses[change] = "admitted"
        plain = tie.account.plain and not credit.is_about_a_system(tie.account)
        account = replace(tie.account, statuses=statuses, plain=plain)
        return found._replace(tie=replace(tie, account=account))
