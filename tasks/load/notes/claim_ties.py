"""Ties a note's sentences to one paper's cells, by the rules for that paper's own sentences."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from tasks.extract.credits import Amount, StatedCredit, find_credits
from tasks.extract.credits.wording import CITES_A_FIGURE
from tasks.extract.figures import StatedFigure, figures_in
from tasks.extract.notes.claim_sentences import ClaimSentence
from tasks.extract.rankings import StatedRanking, rankings_in
from tasks.extract.sentences import Sentence, find_sentences
from tasks.load.papers.inferred.credits import credit_claim, tie_credits
from tasks.load.papers.inferred.figures import figure_claim
from tasks.load.papers.inferred.rankings import ranking_claim
from tasks.load.papers.tied_claims import TiedClaim
from tasks.read.document import Document, Passage
from tasks.read.named_grids import NamedGrid
from tasks.resolve.figures import Context, GainTie, ValueTie
from tasks.resolve.figures.gains import tie_gain
from tasks.resolve.figures.numbers import significant, unsigned
from tasks.resolve.note_claims import NoteCredits, NoteTie, PaperSystems
from tasks.resolve.note_claims.ranges import tie_range
from tasks.resolve.note_claims.values import quoted_cell

# Past any passage of a paper, so that no table that the paper cites seems to be cited nearby.
_FIRST_PASSAGE = 10**6
_MAY_HAVE_FIGURE = re.compile(
    r"\d(?:\.\d(?<!§\d\.\d)(?<!ection \d\.\d)| ?[%×→]|[ -](?:point|p[pt]|percent|[A-Z]{2}))"
    r"|(?:\b(?:by|from) |\+)\d"
)
_GIVES_A_VALUE = re.compile(r" (?:to|at) ~?\d")
_NEXT_WORD = re.compile(r" (?!(?:and|or|on|in|at|to|for|with|over|against|vs)\b)[^\W\d_][\w-]*")
_NEXT_WORDS = re.compile(r"(?: [^\W_][\w-]*){0,3}")


@dataclass(frozen=True)
class NoteClaim:
    """A claim that one sentence of a note makes."""

    sentence: ClaimSentence
    quote: str
    claim: TiedClaim
    credit: NoteTie | None = None
    sure: bool = True
    names_data: bool = False
    """Whether it says where it holds, by a figure or by naming a dataset."""


class NoteTies:
    """Only what agrees with the cells is a claim. A figure that does not is a slip."""

    def __init__(self, paper: PaperSystems, said: Sequence[ClaimSentence], subject: str) -> None:
        self._paper = paper
        self._said = said
        self._subject = subject
        self._sentences = [self._sentence(it) for it in said]
        tables = paper.mentions.tables.values()
        self._grids = [NamedGrid(it.name, it.grid, it.printed) for it in tables]
        # Most sentences have no result in figures, and the rules for those take the most time.
        has_figure = [bool(_MAY_HAVE_FIGURE.search(it.text)) for it in said]
        self._figures = [
            figure
            for at, it in enumerate(said)
            if has_figure[at]
            for figure in figures_in(it.text, at)
        ]
        beside = [
            it if any(has_figure[max(0, at - 1) : at + 2]) else replace(it, text="")
            for at, it in enumerate(self._sentences)
        ]
        self._stated = {it.sentence: it for it in find_credits(self._grids, beside) if it.amounts}
        self.credits = NoteCredits(paper, self._sentences, said, subject)

    def claims(self) -> list[NoteClaim]:
        """The credits come first, since they say the most about a comparison."""
        found = [*self._credits()]
        found += self._of_figures(found)
        found += self._ranges({it.sentence.text for it in found if it.claim.kind == "range"})
        # A ranking that comes with a gain is about that gain's cells, found or not.
        done = {it.sentence.text for it in found if it.claim.kind != "value"}
        found += self._rankings(
            done | {self._said[it.sentence].text for it in self._figures if it.gain}
        )
        return found

    def _sentence(self, said: ClaimSentence) -> Sentence:
        cited: tuple[str, ...] = ()
        if "Tab" in said.text:
            alone = Document([], passages=[Passage("paragraph", said.text, "")])
            found = find_sentences(alone, self._paper.mentions.tables)
            cited = found[0].passage_tables if found else ()
        passage = _FIRST_PASSAGE + said.paragraph
        return Sentence(said.text, passage, "paragraph", "", None, cited, cited)

    def _credits(self) -> Iterator[NoteClaim]:
        for at, stated in self._stated.items():
            for found in self.credits.ties(stated):
                tie, said = found.tie, self._said[at]
                if not (claim := credit_claim(tie)) or (
                    tie.gain and self._is_no_gain(at, tie.gain)
                ):
                    continue
                pairs = found.table.pairs_of(tie.baseline, tie.treatment, found.columns)
                digits = {unsigned(it.digits) for it in claim.cells if it.digits}
                amounts = sorted(stated.amounts, key=lambda it: it.digits not in digits)
                quote = _with_unit(said.text, (tie.gain or amounts[0]).printed)
                claim = replace(claim, comparisons=[pairs])
                yield NoteClaim(said, quote, claim, found, tie.sure, names_data=True)

    def _is_no_gain(self, sentence: int, gain: Amount) -> bool:
        """It may open a range, be a bound, or be a score, as in "it yields 25.76 vs. 3.11"."""
        for at, figure in enumerate(self._figures):
            if (figure.sentence, figure.digits) == (sentence, gain.digits):
                opens_range = any(it.link == "range" for it in self._figures[at + 1 : at + 2])
                is_long = significant(figure.digits) > 2
                is_score = is_long and not figure.gain and self._paper.numbers.equal(figure.digits)
                return bool(opens_range or figure.hedge == "below" or is_score)
        return False

    @cached_property
    def _context(self) -> Context:
        return Context(self._sentences, self._figures, self._paper.mentions)

    def _of_figures(self, credited: Sequence[NoteClaim]) -> list[NoteClaim]:
        done, found = {it.sentence.text for it in credited}, []
        for at, positions in groupby(
            range(len(self._figures)), lambda it: self._figures[it].sentence
        ):
            if (said := self._said[at]).text in done:
                continue
            ties = self._figure_ties(self._sentences[at], list(positions))
            for tie in ties.values():
                claim = figure_claim(self._figures, tie, ties)
                if not claim or self.credits.place(at).rules_out(claim.cells):
                    continue
                figure = self._figures[tie.figure]
                quote = _with_unit(said.text, said.text[figure.start : figure.end])
                sure = significant(figure.digits) > 1
                made = NoteClaim(said, quote, claim, None, sure, claim.kind != "range")
                if not isinstance(tie, ValueTie):
                    made = self._credited(made, at, tie.pairs[0][0].table)
                found.append(made)
        return found

    def _figure_ties(
        self, sentence: Sentence, positions: Sequence[int]
    ) -> dict[int, ValueTie | GainTie]:
        paper, figures = self._paper, self._figures
        cells = (
            (at, quoted_cell(figures[at], sentence, paper.numbers, paper.mentions))
            for at in positions
        )
        values = {at: ValueTie(at, number, True, 1) for at, number in cells if number}
        gains = (
            tie_gain(self._context, at, values)
            for at in positions
            # A ratio is as often of two sizes as of two results.
            if figures[at].gain and figures[at].unit != "×"
            if len(values) > 1 or paper.may_name_a_system(sentence.text)
        )
        # A gain of one digit is the gap between many pairs of cells.
        return values | {
            it.figure: it
            for it in gains
            if it and it.reading and (it.by_name or significant(figures[it.figure].digits) > 1)
        }

    def _ranges(self, done: set[str]) -> Iterator[NoteClaim]:
        for at, high in enumerate(self._figures):
            if high.link == "range" and high.gain and self._said[high.sentence].text not in done:
                yield from filter(None, [self._range(self._figures[at - 1], high)])

    def _range(self, low: StatedFigure, high: StatedFigure) -> NoteClaim | None:
        said, paper = self._said[low.sentence], self._paper
        context = " ".join([said.text, *said.lead_up, self._subject])
        if not (found := tie_range(low, high, context, paper.short_tables, paper.mentions)):
            return None
        comparisons, relative = found
        table, baseline, treatment, _ = comparisons[0]
        changes = [it for it in table.changes(baseline, treatment) if it.source != "name"]
        claim = TiedClaim(
            "range",
            [it.table.pairs_of(it.baseline, it.treatment, [it.column]) for it in comparisons],
            stated_range=(unsigned(low.digits), unsigned(high.digits)),
            relative=relative,
            credits=[it.factor for it in changes],
        )
        return NoteClaim(said, said.text[low.start : high.end], claim)

    def _rankings(self, done: set[str]) -> Iterator[NoteClaim]:
        rankings = (
            ranking
            for at, said in enumerate(self._said)
            if said.text not in done and self._paper.may_name_a_system(said.text)
            for ranking in rankings_in(said.text, at)
        )
        for ranking in (it for it in rankings if not it.negated):
            said = self._said[ranking.sentence]
            if (
                _GIVES_A_VALUE.match(said.text, ranking.words[1])
                or CITES_A_FIGURE.search(said.text)
                or not self._paper.may_name_a_system(said.text[slice(*ranking.subject)])
            ):
                continue
            if claim := self._effect(ranking) or self._ranking(ranking):
                rest = _NEXT_WORDS.match(said.text, ranking.words[1])
                quote = said.text[ranking.words[0] : rest.end() if rest else ranking.words[1]]
                named = self.credits.place(ranking.sentence).names_dataset(claim.cells)
                yield NoteClaim(said, quote, claim, sure=False, names_data=named)

    def _effect(self, ranking: StatedRanking) -> TiedClaim | None:
        if not (found := self.credits.effect(ranking)):
            return None
        (table, baseline, treatment, column), factor = found
        pairs = table.pairs_of(baseline, treatment, [column])
        return TiedClaim("difference", [pairs], credits=[factor])

    def _ranking(self, ranking: StatedRanking) -> TiedClaim | None:
        """A note seldom cites a table, so a ranking is about the first that bears it out."""
        at, sentence = ranking.sentence, self._sentences[ranking.sentence]
        if ranking.form == "change" and not ranking.rival:
            return None
        for tie in self._paper.rankings.ties(ranking, sentence):
            if (
                (claim := ranking_claim(ranking, tie))
                and (tie.table in sentence.tables or not sentence.tables)
                and all(it.agrees for part in tie.parts for it in part)
                and not self.credits.place(at).rules_out(claim.cells)
            ):
                return claim
        return None

    def _credited(self, made: NoteClaim, at: int, table: str) -> NoteClaim:
        """With what its sentence credits, of the changes between its two systems."""
        stated = self._stated.get(at) or StatedCredit(at, (), ())
        pairs = [(one, other) for one, other in made.claim.pairs if other]
        if not (found := self.credits.of_cells(stated, table, pairs)):
            return made
        gain = next((it for it in stated.amounts if it.gain and it.printed in made.quote), None)
        found = found._replace(tie=replace(found.tie, gain=gain, sure=made.sure))
        claim = replace(made.claim, credits=tie_credits(found.tie))
        return replace(made, claim=claim, credit=found if claim.kind == "difference" else None)


def _with_unit(text: str, figure: str) -> str:
    """As "+0.75 BLEU"."""
    found = re.search(rf"(?<![\d.]){re.escape(figure)}(?!\.?\d)", text)
    unit = found and _NEXT_WORD.match(text, found.end())
    return figure + unit[0] if unit else figure
