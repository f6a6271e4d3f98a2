"""Stores the rankings that a paper states, with the cells that they compare."""

import re
from collections.abc import Sequence

from tasks.extract.rankings import StatedRanking
from tasks.extract.sentences import Sentence
from tasks.load.papers.loaded_paper import LoadedPaper
from tasks.load.papers.tied_claims import TiedClaim
from tasks.project.fingerprints import digest
from tasks.resolve.mentions import Scope
from tasks.resolve.rankings import RankingResolver, TiedRanking
from warehouse.rows.rankings import RankingCellRow, RankingRow

_MOST_PASSAGES_IN_EXCERPT = 5
_MOST_SENTENCES_IN_SHORT_PAPER = 100
_FIGURE = re.compile(r"\bfig(?:ure)?s?\b\.? ?[A-Z]?\d|\bappendix\b", re.IGNORECASE)


def add_rankings(paper: LoadedPaper) -> None:
    sentences = paper.statements.sentences
    resolver = RankingResolver(paper.mentions)
    plotted = _near_figures(sentences)
    is_excerpt = _is_excerpt(paper) and not plotted
    seen = set()
    for ranking in paper.statements.rankings:
        sentence = sentences[ranking.sentence]
        # A paper may repeat a sentence in several captions, each about its own table.
        identity = digest(sentence.text, ranking.words, sentence.tables)[:8]
        if identity in seen:
            continue
        seen.add(identity)
        before = sentences[ranking.sentence - 1] if ranking.sentence else None
        scope = resolver.scope(ranking, sentence, before)
        ties = [
            it
            for it in resolver.ties(ranking, sentence, before)
            if paper.sentence_entries.allows(sentence.text, it.table)
        ]
        if ties and any(it.about for it in paper.sentence_entries.of(sentence.text)):
            # A person's word counts as much as a citation in the sentence.
            scope = Scope((ties[0].table,), "sentence")
        meant = [it for it in ties if it.table in scope.tables]
        for tie in ties:
            basis: str | None = scope.basis if tie.table in scope.tables else None
            if is_excerpt and not tie.has_other_reading:
                basis = "only"
            if ranking.sentence in plotted:
                tie.doubts.append("it may be about a figure or an appendix")
            tied = ranking_claim(ranking, tie) if meant == [tie] else None
            claim = paper.add_claim(sentence, tied).subject if tied else None
            _add_rows(paper, f"{paper.id}/ranking-{identity}", ranking, tie, basis, claim)


def _is_excerpt(paper: LoadedPaper) -> bool:
    """Whether it is one table and a few paragraphs, which can then be about nothing else."""
    document = paper.document
    is_brief = len(document.passages) <= _MOST_PASSAGES_IN_EXCERPT
    return is_brief and len(document.tables) == 1 and not document.gaps


def _is_short(paper: LoadedPaper) -> bool:
    """Whether all its tables were read, and it has no room for experiments that they leave out."""
    is_brief = len(paper.statements.sentences) <= _MOST_SENTENCES_IN_SHORT_PAPER
    return is_brief and not paper.document.gaps


def _near_figures(sentences: Sequence[Sentence]) -> set[int]:
    """Those whose passage cites a figure or an appendix, unless it has cited a table since."""
    cite = {at for at, it in enumerate(sentences) if _FIGURE.search(it.text)}
    passages = {sentences[at].passage for at in cite}
    near, after_table = set(), None
    for at, it in enumerate(sentences):
        if at in cite or it.tables:
            after_table = None if at in cite else it.passage
        if it.passage in passages and after_table != it.passage:
            near.add(at)
    return near


def ranking_claim(ranking: StatedRanking, tie: TiedRanking) -> TiedClaim | None:
    """Only a ranking that surely says which of two cells is the better becomes a claim."""
    if tie.doubts or ranking.negated or tie.extent == "some":
        return None
    pairs = {
        (it.subject.cell_id, it.rival.cell_id): (
            (it.subject, it.rival) if it.subject_is_better else (it.rival, it.subject)
        )
        for part in tie.parts
        for it in part
    }
    return TiedClaim("tally" if len(pairs) > 1 else "difference", [[it] for it in pairs.values()])


def _add_rows(
    paper: LoadedPaper,
    ranking_id: str,
    ranking: StatedRanking,
    tie: TiedRanking,
    basis: str | None,
    claim: str | None,
) -> None:
    sentence, table_id = paper.statements.sentences[ranking.sentence], paper.tables[tie.table].id
    holds_in, out_of = ranking.count or (None, None)
    paper.file_rows.add(
        RankingRow(
            ranking_id=ranking_id,
            paper_id=paper.id,
            table_id=table_id,
            table_name=tie.table,
            claim=claim,
            sentence=sentence.text,
            location=paper.source + sentence.place,
            words=sentence.text[slice(*ranking.words)],
            negated=ranking.negated,
            by_much=ranking.by_much,
            form=ranking.form,
            extent=tie.extent,
            holds_in=holds_in,
            out_of=out_of,
            basis=basis,
            in_short_paper=_is_short(paper),
            doubts=tie.doubts,
        )
    )
    paper.file_rows.extend(
        RankingCellRow(
            ranking_id=ranking_id,
            table_id=table_id,
            part=number,
            position=position,
            subject_cell=it.subject.cell_id,
            rival_cell=it.rival.cell_id,
            sign=it.sign,
            subject_is_better=it.subject_is_better,
            dataset=it.dataset,
            is_average=it.is_average,
            open_field=it.open_field,
        )
        for number, part in enumerate(tie.parts)
        for position, it in enumerate(part)
    )
