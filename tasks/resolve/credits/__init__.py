"""Ties a sentence that credits a change to the two systems that it compares.

`tables` finds pairs by their scores, `changes` lists what differs in a pair, `wording` finds a
change in a text, `accounts` says which changes a sentence credits, and `ties` which pairs to trust.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations, pairwise

from tasks.extract.credits import Amount, StatedCredit
from tasks.extract.credits.wording import CITES_A_FIGURE, IS_NO_RESULT
from tasks.extract.sentences import Sentence
from tasks.resolve.credits.accounts import Account, Credit, Status
from tasks.resolve.credits.changes import METHOD, Change, own_name
from tasks.resolve.credits.named import against_best_rival, named_pairs
from tasks.resolve.credits.tables import FactorTable, Pair
from tasks.resolve.credits.ties import (
    Basis,
    Tie,
    are_related,
    are_siblings,
    is_named_in_full,
    is_no_chance,
    is_precise,
    is_worth_storing,
    likelihood,
    may_rest_on_gain,
    most_innocent,
)
from tasks.resolve.credits.wording import find_abbreviations
from tasks.resolve.label_spellings import Sureness
from tasks.resolve.mentions import MentionIndex, named_together
from tasks.resolve.row_factors import slug
from tasks.resolve.row_factors.labels import OURS

_AVERAGE = re.compile(r"\b(?:averag\w+|avg|mean|overall)\b", re.IGNORECASE)
_ON_AVERAGE = re.compile(r"\baverage\b(?! (?:precision|recall|return|reward|error))")
_MOST_TABLES = 60


class CreditResolver:
    """Ties the credits of one paper to its tables."""

    def __init__(
        self,
        tables: Mapping[str, FactorTable],
        sentences: Sequence[Sentence],
        mentions: MentionIndex,
    ) -> None:
        self._tables = {name: it for name, it in tables.items() if len(it.systems) > 1}
        self._sentences = sentences
        self._mentions = mentions

    @cached_property
    def abbreviations(self) -> dict[str, str]:
        printed = [it.loaded.printed for it in self._tables.values()]
        captions = [text for it in printed for text in (it.caption or "", *it.footnotes)]
        return find_abbreviations((it.text for it in self._sentences), captions)

    def ties(self, stated: StatedCredit) -> list[Tie]:
        """One for each pair of systems that it compares, by the surest means that finds any."""
        sentence = self._sentences[stated.sentence]
        before = "" if stated.continues is None else self._sentences[stated.continues].text
        credit = Credit(stated, f"{before} {sentence.text}".strip(), self.abbreviations)
        scope = self._mentions.scope(sentence)
        near = [self._tables[it] for it in scope.tables[:_MOST_TABLES] if it in self._tables]
        is_cited = scope.basis in ("sentence", "passage") or len(self._mentions.tables) == 1
        anywhere = near if sentence.tables else [*self._tables.values()][:_MOST_TABLES]
        ties = self._by_scores(credit, near)
        if ties is None and anywhere != near:
            ties = self._by_scores(credit, anywhere)
        if ties is None and any(it.paired and "." in it.digits for it in stated.amounts):
            return []
        if ties is None and not sentence.tables and CITES_A_FIGURE.search(sentence.text):
            ties = []
        if ties is None:
            ties = self._by_gains(credit, near, is_cited) or self._by_score(credit, near)
            # The gain may be from a row of one table to a row of the other.
            if len({it.partition(" #")[0] for it in sentence.tables}) > 1:
                ties = [replace(it, sure=False) for it in ties]
        if not stated.amounts and (is_cited or scope.basis != "paper"):
            ties = self._by_names(credit, near, bool(sentence.tables))
            if not ties and is_cited and len(near) == 1:
                ties = self._against_rival(credit, near[0])
            ties = [
                it for it in ties if it.is_confounded or (is_cited and self._is_all(credit, it))
            ]
        ties = [it for it in ties if is_worth_storing(it)]
        return list({(it.baseline, it.treatment): it for it in reversed(ties)}.values())[::-1]

    def _is_all(self, credit: Credit, tie: Tie) -> bool:
        """Whether a sentence with no number reports a result of these two systems and no others."""
        text, table = credit.text.text, tie.table
        pair = {tie.baseline.label, tie.treatment.label}
        found = self._mentions.find(text, table.loaded.name)
        rows = (set(it.labels) for it in found if it.axis == table.axis and not it.role)
        return (
            is_named_in_full(credit, tie)
            and not (IS_NO_RESULT.search(text) or CITES_A_FIGURE.search(text))
            and all(it & pair for it in rows)
        )

    def _by_scores(self, credit: Credit, tables: Sequence[FactorTable]) -> list[Tie] | None:
        """None if it quotes no two scores of one column."""
        amounts = credit.stated.amounts
        groups = [[it] for it in pairwise(amounts) if it[1].paired]
        loose = [it for it in amounts if not it.gain and ("." in it.digits or it.percent)]
        gain = next((it for it in amounts if it.gain), None)
        # In "from a baseline of 71.2, X gives 74.0", what is given is a score.
        if gain and len(loose) == 1 and len(amounts) == 2 and "." in gain.digits:
            loose, gain = list(amounts), None
        # "A and B give 1.2 and 3.4, respectively" sets neither against the other.
        is_list = not groups and len(loose) == 2 and "respectively" in credit.text.text
        ties, quotes_scores = [], False
        for group in groups or [list(combinations(loose, 2))]:
            pairs = [
                (it, pair) for it in tables for both in group for pair in it.with_scores(*both)
            ]
            quotes_scores |= bool(pairs)
            found = [tie for it, pair in pairs if (tie := self._tie(credit, it, pair, "scores"))]
            if not groups:
                found = [it for it in found if it.is_confounded or METHOD not in it.credited]
            if not is_list and (tie := most_innocent(found)):
                tie = replace(tie, sure=bool(groups) or len(loose) == 2 or len(found) == 1)
                fits = tie.table.with_gain(gain, gain.percent) if gain else ()
                same = {tie.baseline, tie.treatment}
                fit = next(
                    (it for it in fits if {it.one, it.other} == same and it.column == tie.column),
                    None,
                )
                ties.append(replace(tie, gain=gain, relative=fit.relative) if fit else tie)
        return ties if quotes_scores else None

    def _by_gains(self, credit: Credit, tables: Sequence[FactorTable], is_cited: bool) -> list[Tie]:
        ties = []
        for gain in (it for it in credit.stated.amounts if it.gain):
            found = [it for table in tables for it in self._giving(credit, table, gain, is_cited)]
            exact = [tie for tie, is_exact in found if is_exact]
            exact = [it for it in exact if not it.account.unnamed] or exact
            fair = [it for it in exact if not it.is_confounded]
            fair.sort(key=lambda it: len(it.account.having("admitted")))
            # A fair pair that rounding lets give the gain may equally be meant.
            if not fair and any(not (it.is_confounded or it.account.unnamed) for it, _ in found):
                continue
            likely = fair or exact
            if len({(it.baseline, it.treatment) for it in likely}) == 1 or (fair and fair[0].sure):
                ties.append(likely[0])
        # Where one of a sentence's gains is a fair one, another fits other rows only by chance.
        cleared = [it.credited for it in ties if not it.is_confounded]
        named = [it for it in ties if is_named_in_full(credit, it)]
        return [
            it
            for it in ties
            if (it.sure or is_precise(it)) and not (it.is_confounded and it.credited in cleared)
            # So does one whose words name another change better.
            if it in named or all(it.account.credit != other.account.credit for other in named)
        ]

    def _giving(
        self, credit: Credit, table: FactorTable, gain: Amount, is_cited: bool
    ) -> Iterator[tuple[Tie, bool]]:
        """The ties in one table that give the gain, and whether each gives it exactly."""
        scores = [it for it in credit.stated.amounts if not it.gain and "." in it.digits]
        quoted = {one for it in scores for its in table.with_score(it).values() for one in its}
        related = (
            it
            for it in table.with_gain(gain, gain.percent)
            if table.is_tiny or are_related(credit, table, it.one, it.other)
        )
        for pair in self._in_named_columns(credit, table, related):
            if quoted and not quoted & {pair.one, pair.other}:
                continue
            tie = self._tie(credit, table, pair, "gain")
            if tie and may_rest_on_gain(tie, is_cited):
                tie = replace(tie, gain=gain, relative=pair.relative)
                sure = bool(quoted) or is_no_chance(tie, credit, is_cited)
                yield replace(tie, sure=sure), pair.exact

    def _in_named_columns(
        self, credit: Credit, table: FactorTable, pairs: Iterable[Pair]
    ) -> list[Pair]:
        if not (pairs := list(pairs)):
            return []
        columns = self._columns(credit, table)
        return [it for it in pairs if it.column in columns]

    def _columns(self, credit: Credit, table: FactorTable) -> list[str]:
        """The columns of scores that it names, or else all."""
        found = self._mentions.find(credit.text.text, table.loaded.name, Sureness.SHORTENED)
        named = [
            it for it in found if it.axis != table.axis and set(it.labels) & table.scores.keys()
        ]
        columns = [it for it in named_together(named) if it in table.scores] or table.main_columns
        if len(columns) > 1 and _ON_AVERAGE.search(credit.text.text):
            return [it for it in columns if _AVERAGE.search(it)]
        return columns

    def _by_score(self, credit: Credit, tables: Sequence[FactorTable]) -> list[Tie]:
        """As in "adding X raises it to 74.0", whose baseline is the closest row without X."""
        amounts = credit.stated.amounts
        if len(amounts) != 1 or "." not in amounts[0].digits or not credit.phrases:
            return []
        found = [
            tie
            for table in tables
            if table.is_short
            for column, systems in table.with_score(amounts[0]).items()
            if column in table.main_columns
            for one in systems
            for other in table.scores[column]
            if other is not one
            and (tie := self._tie(credit, table, Pair(other, one, column), "score"))
            if tie.account.plain and not tie.account.unnamed and METHOD not in tie.credited
            if tie.treatment is one or credit.stated.removes
            if are_related(credit, table, one, other)
        ]
        tie = most_innocent(found)
        return [replace(tie, sure=len(found) == 1)] if tie else []

    def _by_names(self, credit: Credit, tables: Sequence[FactorTable], cites: bool) -> list[Tie]:
        found = []
        for table in (it for it in tables if it.is_short and it.scores):
            columns = None
            for one, other in dict.fromkeys(named_pairs(credit, table, self._mentions)):
                columns = columns or self._columns(credit, table)
                shared = [
                    it for it in columns if one in table.scores[it] and other in table.scores[it]
                ]
                column = next(
                    (it for it in shared if _AVERAGE.search(it)), shared[0] if shared else None
                )
                tie = column and self._tie(credit, table, Pair(one, other, column), "names")
                if not tie or tie.account.unnamed or not are_related(credit, table, one, other):
                    continue
                if are_siblings(tie):
                    continue
                if tie.treatment is other or METHOD not in tie.credited:
                    found.append(tie)
        tie = most_innocent(found)
        return [replace(tie, sure=cites and len(found) == 1)] if tie else []

    def _against_rival(self, credit: Credit, table: FactorTable) -> list[Tie]:
        """As in "our model outperforms the others thanks to X", where no row lacks only X."""
        if not (found := against_best_rival(credit, table, self._mentions)):
            return []
        words, (rival, own, column, _, _) = found
        statuses: dict[Change, Status] = {
            Change(slug(words), words, "false", "true", "label"): "credited"
        }
        statuses |= {it: "uncredited" for it in table.changes(rival, own) if it.source == "name"}
        return [Tie(table, rival, own, column, Account(words, statuses, plain=True), "names")]

    def _tie(self, credit: Credit, table: FactorTable, pair: Pair, basis: Basis) -> Tie | None:
        """The treatment is the system that has what is credited, or else the later one."""
        own = self._mentions.own(table.loaded.name, table.axis)
        ties = []
        for baseline, treatment in ((pair.one, pair.other), (pair.other, pair.one)):
            is_own = treatment.label in own or bool(OURS.search(own_name(treatment)))
            # A column that may hold settings holds none if the sentence quotes it as its result.
            changes = [
                it
                for it in table.changes(baseline, treatment)
                if it.sure or not pair.column.endswith(it.words)
            ]
            if account := credit.account(changes, table.has_ticks, is_own):
                ties.append(Tie(table, baseline, treatment, pair.column, account, basis))
        return max(ties, key=likelihood, default=None)
