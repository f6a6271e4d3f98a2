"""Stores the values and gains of a paper's sentences with their cells, and makes claims of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from quality.statistics.quotations import quotes
from tasks.extract.figures import StatedFigure
from tasks.load.papers.loaded_paper import LoadedPaper
from tasks.load.papers.tied_claims import CellPair, TiedClaim
from tasks.project.papers import CellReference
from tasks.resolve.figures import Context, GainTie, ValueTie, tie_figures
from tasks.resolve.figures.numbers import NumberIndex, PrintedNumber, unsigned
from warehouse.rows.figures import StatedFigureCellRow, StatedFigureRow
from warehouse.rows.papers import ClaimRow


def add_figures(paper: LoadedPaper) -> None:
    stated = paper.statements
    if not stated.figures:
        return
    ties = tie_figures(Context(stated.sentences, stated.figures, paper.mentions))
    add_ties(paper, _as_typed(paper, ties) if paper.sentence_entries.entries else ties)


def _as_typed(
    paper: LoadedPaper, found: Iterable[ValueTie | GainTie]
) -> Iterator[ValueTie | GainTie]:
    """The ties that the paper file's `sentences` allow, and those that they make."""
    entries, inferred = paper.sentence_entries, {it.figure: it for it in found}
    for at, figure in enumerate(paper.statements.figures):
        sentence = paper.statements.sentences[figure.sentence].text
        number = sentence[figure.start : figure.end]
        places = (it.about for it in entries.of(sentence, number))
        if cell := next((it for it in places if isinstance(it, CellReference) and it.row), None):
            index = NumberIndex([paper.tables[cell.table]])
            printed = index.by_cell[cell.table, cell.row or "", cell.column or ""]
            agreeing = [it for it in printed if quotes(figure.digits, it.signed)]
            for meant in (agreeing or printed)[:1]:
                yield ValueTie(at, meant, bool(agreeing), 1, grounds=("the paper file says so",))
        elif tie := inferred.get(at):
            table = tie.number.table if isinstance(tie, ValueTie) else tie.pairs[0][0].table
            if entries.allows(sentence, table, number):
                yield tie


def add_ties(paper: LoadedPaper, found: Iterable[ValueTie | GainTie]) -> None:
    ties = {it.figure: it for it in found}
    for tie in ties.values():
        sentence = paper.statements.sentences[paper.statements.figures[tie.figure].sentence]
        tied = figure_claim(paper.statements.figures, tie, ties)
        claim = paper.add_claim(sentence, tied) if tied else None
        if isinstance(tie, ValueTie):
            row = _add_rows(paper, tie, [(tie.number, None)], claim)
            row.grounds = list(tie.grounds)
            row.printed_in = tie.belongs_to.cell.cell_id if tie.belongs_to else None
        else:
            row = _add_rows(paper, tie, tie.pairs, claim)
            row.grounds = [f"the sentence {'names' if tie.by_name else 'quotes'} both sides"]
            row.direction = tie.direction


def figure_claim(
    figures: Sequence[StatedFigure], tie: ValueTie | GainTie, ties: Mapping[int, ValueTie | GainTie]
) -> TiedClaim | None:
    """A doubtful tie makes no claim, and the two ends of "gains of 1.2 to 3.4" make one."""
    figure = figures[tie.figure]
    if tie.doubt:
        return None
    if isinstance(tie, ValueTie):
        cell = tie.number.cell
        is_result = not tie.number.aside and cell.role not in ("size", "setting")
        return TiedClaim("value", [[(cell, None)]], figure.digits) if is_result else None
    relative = tie.reading == "relative"
    first = tie.figure - (figure.link == "range")
    low, high = ties.get(first), ties.get(first + 1)
    if (
        isinstance(low, GainTie)
        and isinstance(high, GainTie)
        and figures[first + 1].link == "range"
    ):
        ends = unsigned(figures[first].digits), unsigned(figures[first + 1].digits)
        return TiedClaim("range", [_cells(low), _cells(high)], None, ends, relative)
    return TiedClaim("difference", [_cells(tie)], _exact_gain(figure, tie), relative=relative)


def _exact_gain(figure: StatedFigure, tie: GainTie) -> str | None:
    """A claim's `stated` is a difference or a percentage, so a bound or a ratio is left out."""
    plain = tie.reading in (None, "absolute", "relative") and figure.hedge in (None, "up to")
    return figure.digits if plain and figure.unit != "×" else None


def _cells(tie: GainTie) -> list[CellPair]:
    return [(one.cell, other.cell) for one, other in tie.pairs]


def _add_rows(
    paper: LoadedPaper,
    tie: ValueTie | GainTie,
    pairs: Sequence[tuple[PrintedNumber, PrintedNumber | None]],
    claim: ClaimRow | None,
) -> StatedFigureRow:
    figure = paper.statements.figures[tie.figure]
    sentence = paper.statements.sentences[figure.sentence]
    row = StatedFigureRow(
        paper_id=paper.id,
        figure=tie.figure,
        claim=claim.subject if claim else None,
        sentence=sentence.text,
        location=paper.source + sentence.place,
        text=sentence.text[figure.start : figure.end],
        digits=figure.digits,
        unit=figure.unit,
        hedge=figure.hedge,
        gain=isinstance(tie, GainTie),
        table_name=pairs[0][0].table,
        grounds=[],
        doubt=tie.doubt,
    )
    paper.file_rows.add(row)
    paper.file_rows.extend(
        StatedFigureCellRow(
            paper_id=paper.id,
            figure=tie.figure,
            position=at,
            treatment_cell=treatment.cell.cell_id,
            treatment_digits=treatment.signed,
            baseline_cell=baseline.cell.cell_id if baseline else None,
            baseline_digits=baseline.signed if baseline else None,
        )
        for at, (treatment, baseline) in enumerate(pairs)
    )
    return row
