"""Judges the values and gains in a paper's sentences against the cells that they are tied to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from quality.checks.base import Discrepancy, Flagged, Passed, Result, Subject, read_sql
from quality.statistics.quotations import quotes, reading_of
from warehouse.reader import Reader, Row

_MOST_SHOWN = 8
_OTHER_SOURCES = ("another split or protocol", "a chart's number", "another paper's number")
_VALUE_RULED_OUT = (
    "rounding or truncation",
    "a fraction given as a percentage",
    "the same result in another table",
)
_GAIN_RULED_OUT = (
    "rounding or truncation",
    "relative against absolute",
    "a reduction of the error",
)
_REPAIR = (
    "Compare the sentence with the table. If they do disagree, accept this ticket as a fact about "
    "the paper, and cite the table. If the sentence is about something else, dismiss the ticket "
    "with that reason."
)


@dataclass(frozen=True)
class _Mismatch:
    """A figure that its cells contradict."""

    figure: Row
    expected: str
    title: str
    statement: str
    ruled_out: Sequence[str]
    better: str | None = None
    """The direction of the metric, if the mismatch rests on it."""

    @property
    def cells(self) -> list[Row]:
        pairs = self.figure["pairs"]
        return [cell for it in pairs for cell in (it["treatment"], it["baseline"]) if cell]

    @property
    def facts(self) -> str:
        """What is printed, with no ids, which change when a paper file names the table."""
        first = self.cells[0]
        labels = f"{self.figure['table_name']}/{first['row_label']}/{first['column_label']}"
        return f"{labels}/{self.figure['digits']}"


def check_figures(reader: Reader) -> Iterator[Result]:
    """One sentence gives one finding, and so does one slip that several sentences repeat."""
    findings: list[list[_Mismatch]] = []
    by_cause: dict[tuple[str, str], list[_Mismatch]] = {}
    agreeing: dict[str, Subject] = {}
    for figure in reader.rows(read_sql(__file__, "figures")):
        paper_id = figure["paper_id"]
        if mismatch := (_gain_mismatch if figure["gain"] else _value_mismatch)(figure):
            causes = [(paper_id, it) for it in (figure["sentence"], mismatch.facts)]
            group = next((by_cause[it] for it in causes if it in by_cause), None)
            if group is None:
                findings.append(group := [])
            group.append(mismatch)
            by_cause |= dict.fromkeys(causes, group)
        elif figure["claim"]:
            agreeing[figure["claim"]] = Subject(figure["claim"], paper_id, figure["location"])
    yield from map(_finding, findings)
    yield from map(Passed, agreeing.values())


def _value_mismatch(figure: Row) -> _Mismatch | None:
    (pair,) = figure["pairs"]
    cell, digits = pair["treatment"], pair["treatment_digits"]
    if quotes(figure["digits"], digits):
        return None
    table = figure["table_name"]
    statement = f"The text gives {figure['text']}, but {table} has {cell['text']} {_place(cell)}."
    if other := figure["printed_in"]:
        statement += f" {figure['text']} stands {_place(other)}."
    title = f"The text says {figure['text']}, but {table} has {digits}"
    return _Mismatch(figure, digits, title, statement, _VALUE_RULED_OUT)


def _gain_mismatch(figure: Row) -> _Mismatch | None:
    pairs = [(it["treatment_digits"], it["baseline_digits"]) for it in figure["pairs"]]
    ones, others = (
        sum(map(Decimal, side), Decimal(0)) / len(pairs) for side in zip(*pairs, strict=True)
    )
    step = Decimal(pairs[0][0]) - Decimal(pairs[0][1])
    treatment, baseline, gap = (
        f"{Decimal(it):.{max(0, -int(step.as_tuple().exponent)) + (len(pairs) > 1)}f}"
        for it in (ones, others, ones - others)
    )
    first, table = figure["pairs"][0], figure["table_name"]
    side = "row" if first["treatment"]["row_label"] != first["baseline"]["row_label"] else "column"
    names = [first[it][f"{side}_label"] for it in ("treatment", "baseline")]
    cells = (
        f"{table} has {treatment} {_place(first['treatment'])}, and "
        f"{baseline} {_place(first['baseline'])}."
    )
    if len(pairs) > 1:
        cells = (
            f'Over {len(pairs)} results of {table}, "{names[0]}" averages {treatment} and '
            f'"{names[1]}" averages {baseline}.'
        )
    if not reading_of(figure["digits"], figure["unit"], figure["hedge"], pairs):
        size = gap.lstrip("-")
        relative = figure["unit"] == "%" and others
        percent = f", or {abs((ones - others) / others):.1%} relative" if relative else ""
        return _Mismatch(
            figure,
            size,
            f"The text gives a gap of {figure['text']}, but {table} gives {size}",
            f"The text gives a gap of {figure['text']}. {cells} That is a gap of {size}{percent}.",
            _GAIN_RULED_OUT,
        )
    if _is_reversed(figure["direction"], Decimal(gap), first["treatment"]["better"]):
        return _Mismatch(
            figure,
            gap,
            f"The text has a gap of {figure['text']} the wrong way round",
            f'The text says that "{names[0]}" is {figure["direction"]} by {figure["text"]}, '
            f"but it is the other way round. {cells}",
            ("a metric that is better the other way",),
            first["treatment"]["better"] if figure["direction"] in ("better", "worse") else None,
        )
    return None


def _is_reversed(direction: str | None, gap: Decimal, better: str | None) -> bool:
    if not gap:
        return False
    actual = "higher" if gap > 0 else "lower"
    if direction in ("higher", "lower"):
        return direction != actual
    return bool(direction and better) and (direction == "better") != (actual == better)


def _place(cell: Row) -> str:
    return f'in row "{cell["row_label"]}", column "{cell["column_label"]}"'


def _finding(mismatches: Sequence[_Mismatch]) -> Flagged:
    ordered = sorted(mismatches, key=lambda it: bool(it.figure["doubt"]))
    distinct = list({it.facts: it for it in reversed(ordered)}.values())
    shown = sorted(distinct, key=ordered.index)[:_MOST_SHOWN]
    first = ordered[0]
    figure, cell = first.figure, first.cells[0]
    sentences = list(dict.fromkeys(it.figure["sentence"] for it in ordered))
    paragraphs = [it.statement for it in shown]
    paragraphs += [f'The sentence is: "{sentences[0]}"']
    paragraphs += [f'It is repeated in: "{it}"' for it in sentences[1:_MOST_SHOWN]]
    if figure["grounds"]:
        *others, last = figure["grounds"]
        reasons = ", ".join([*others, f"and {last}" if others else last])
        paragraphs.append(f"These were compared because {reasons}.")
    if figure["doubt"]:
        paragraphs.append(f"The sentence may be about something else, since {figure['doubt']}.")
    more = len(distinct) - 1
    return Flagged(
        Subject(f"{figure['paper_id']}/{first.facts}", figure["paper_id"], figure["location"]),
        title=first.title
        + (f", and {more} more {'differs' if more == 1 else 'differ'}" * bool(more)),
        message="\n\n".join(paragraphs),
        repair=_REPAIR,
        evidence=";".join(sorted(f"{it.figure['digits']}|{it.expected}" for it in distinct)),
        severity="info" if figure["doubt"] else None,
        cells=list(dict.fromkeys(each["cell_id"] for it in ordered for each in it.cells)),
        discrepancy=Discrepancy(
            assumed={"better": first.better} if first.better else {},
            kind="gain" if figure["gain"] else "value",
            expected_cells=[it.cells[0]["cell_id"] for it in shown if not it.figure["gain"]],
            words=[it.figure["text"] for it in ordered if it.figure["sentence"] == sentences[0]],
            printed="; ".join(it.figure["text"] for it in shown),
            expected="; ".join(it.expected for it in shown),
            table=cell["table_id"],
            row_label=cell["row_label"],
            column_label=cell["column_label"],
            sentence=figure["sentence"],
            ruled_out=[*first.ruled_out, *(() if figure["doubt"] else _OTHER_SOURCES)],
        ),
    )
