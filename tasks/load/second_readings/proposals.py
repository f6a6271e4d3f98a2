"""Verifies a model's proposals against the paper, and turns those that hold into rows."""

import re
from collections import Counter
from collections.abc import Iterable

from quality import changes
from quality.claims import mixed_units
from tasks.load.file_rows import FileRows
from tasks.load.second_readings.paper_text import PaperText, Table, find_quote, folded
from tasks.load.second_readings.statements import statement_key
from tasks.project.answers import Answer, Proposal
from tasks.project.fingerprints import digest
from tasks.read.cells import Cell, read_cell
from tasks.resolve.names import resolve_split
from tasks.resolve.vocabulary import Vocabulary
from warehouse.reader import Row
from warehouse.rows.papers import ClaimCellRow, ClaimRow
from warehouse.rows.protocols import InferredProtocolRow
from warehouse.rows.second_readings import ContradictionRow, ProposedClaimRow, ProposedMeaningRow

KINDS = ("absent", "reversed", "qualifier", "confound")
ASPECTS = ("system", "dataset", "metric", "shots", "split")

_FEWEST_WORDS_QUOTED = 4
_LONGEST_REASON = 400
_LONGEST_NAME = 80
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_ADDRESS = re.compile(r"://|www\.|\w@\w")
_COUNTS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SHOTS = re.compile(rf"\b(\d{{1,4}}|{'|'.join(_COUNTS)})[- ](?:shots?|examples?|demonstrations?)\b")


class _Dropped(Exception):
    """Why a proposal is not kept, in words that follow a count."""


class Verifier:
    """Collects the proposals about one paper. Of two about one thing, the first is kept."""

    def __init__(self, paper: PaperText, vocabulary: Vocabulary) -> None:
        self._paper, self._vocabulary = paper, vocabulary
        self._rows = FileRows(paper.id)
        self._contradicted: set[tuple[str, str]] = set()
        self._claimed = {(it["treatment_cell"], it["baseline_cell"]) for it in paper.claims}
        self._meanings: dict[str, dict[str, tuple[str, str]]] = {}
        """By cell and aspect, the value and its quotation."""

    def add(self, answer: Answer) -> Counter[str]:
        """Return how many of its proposals were dropped, by reason."""
        add = {
            "contradictions": self._add_contradiction,
            "claims": self._add_claim,
            "meanings": self._add_meaning,
        }[answer.topic]
        dropped = Counter[str]()
        # What is said of one row or column outranks what is said of the whole table.
        for proposal in sorted(answer.proposals, key=lambda it: -len({"row", "column"} & {*it})):
            try:
                add(answer, proposal)
            except _Dropped as why:
                dropped[str(why)] += 1
        return dropped

    def rows(self) -> FileRows:
        for cell_id, meanings in self._meanings.items():
            fields: Row = {aspect: value for aspect, (value, _) in meanings.items()}
            if "shots" in fields:
                fields["shots"] = int(fields["shots"])
            words = " … ".join(dict.fromkeys(quote for _, quote in meanings.values()))
            self._rows.add(ProposedMeaningRow(cell_id=cell_id, words=words, **fields))
        return self._rows

    def _add_contradiction(self, answer: Answer, proposal: Proposal) -> None:
        kind, quote, paper_quote = _fields(proposal, "kind", "note_quote", "paper_quote")
        if (kind := kind.lower()) not in KINDS or not answer.document:
            raise _Dropped("not in the form that was asked for")
        statement = _statement_quoted(quote, answer.asked)
        found = self._quoted_sentences(paper_quote)
        if kind == "absent" and not (answer.only_source and self._paper.whole):
            raise _Dropped("of an absence that this text alone cannot show")
        # The model saw a few passages, and the rest of the paper may say just this.
        if kind == "absent" and self._paper.find(quote):
            raise _Dropped("against words that the paper itself uses")
        if kind == "reversed" and self._paper.find(statement):
            raise _Dropped("against words that the paper itself uses")
        if (key := (answer.document, statement_key(statement))) in self._contradicted:
            raise _Dropped("already known")
        self._contradicted.add(key)
        self._rows.add(
            ContradictionRow(
                document=answer.document,
                statement_key=key[1],
                statement=statement,
                quote=quote,
                kind=kind,
                paper_id=self._paper.id,
                paper_file=self._paper.file,
                paper_quote=found[0],
                paper_location=found[1],
                reason=_safe_reason(proposal.get("reason", ""), f"{statement} {found[0]}"),
                model=answer.model,
            )
        )

    def _add_claim(self, answer: Answer, proposal: Proposal) -> None:
        quote, table_id, row, column = _fields(proposal, "quote", "table", "row", "column")
        sentence, location = self._quoted_sentences(quote)
        table = self._table(table_id)
        treatment, baseline = _cell(table, row, column), None
        if "baseline_row" in proposal or "baseline_column" in proposal:
            other = proposal.get("baseline_row", row), proposal.get("baseline_column", column)
            baseline = _cell(table, *other)
        cells = [it for it in (treatment, baseline) if it]
        metrics = {it["metric"] for it in cells}
        if treatment is baseline or len(metrics - {None}) > 1 or mixed_units(cells):
            raise _Dropped("with cells that cannot be compared")
        stated = _figure(proposal["figure"], quote) if "figure" in proposal else None
        if not (stated or baseline):
            raise _Dropped("not in the form that was asked for")
        # "from 27.3 to 28.4" gives the cells, and no difference.
        if stated and baseline and stated.digits in (it["digits"] for it in cells):
            stated = None
        pair = treatment["cell_id"], baseline["cell_id"] if baseline else None
        if pair in self._claimed:
            raise _Dropped("already known")
        self._claimed.add(pair)

        kind = "difference" if baseline else "value"
        claim_id = f"{kind}-model-{digest(sentence, pair)[:8]}"
        subject, digits = f"{self._paper.id}/{claim_id}", stated.digits if stated else None
        in_percent = bool(stated and baseline and stated.unit == "%")
        relative = in_percent and _is_only_a_share(treatment, baseline, digits or "")
        self._rows.add(
            ClaimRow(
                subject=subject,
                paper_id=self._paper.id,
                claim_id=claim_id,
                location=location,
                method="model",
                sentence=sentence,
                kind=kind,
                metric=metrics.pop() if len(metrics) == 1 else None,
                measure="relative_percent" if relative else "difference",
                stated=digits,
            )
        )
        self._rows.add(
            ClaimCellRow(subject=subject, pair=0, treatment_cell=pair[0], baseline_cell=pair[1])
        )
        self._rows.add(ProposedClaimRow(subject=subject, model=answer.model, in_percent=in_percent))
        self._rows.extend(map(self._protocol, cells))

    def _protocol(self, cell: Row) -> InferredProtocolRow:
        dataset, split = cell["inferred_dataset"], cell["inferred_split"]
        return InferredProtocolRow(
            cell_id=cell["cell_id"],
            dataset_id=dataset and self._vocabulary.dataset(dataset).key,
            split_key=split and resolve_split(split).key,
        )

    def _add_meaning(self, answer: Answer, proposal: Proposal) -> None:
        aspect, value, quote = _fields(proposal, "aspect", "value", "quote")
        if (aspect := aspect.lower()) not in ASPECTS or len(value) > _LONGEST_NAME:
            raise _Dropped("not in the form that was asked for")
        table = self._table(next(iter(answer.asked), ""))
        if not (find_quote(quote, folded(table.caption or "")) or self._paper.find(quote)):
            raise _Dropped("with a quotation that is not in the paper")
        value = self._named(aspect, value, quote)
        rows = [_label(proposal["row"], table.rows)] if "row" in proposal else table.rows
        column = _label(proposal["column"], table.columns) if "column" in proposal else None
        unknown = [
            cell["cell_id"]
            for row in rows
            for label, cell in table.rows[row].items()
            if column in (None, label) and cell["role"] == "score" and cell[aspect] is None
            if aspect not in self._meanings.get(cell["cell_id"], ())
        ]
        if not unknown:
            raise _Dropped("already known")
        for cell_id in unknown:
            self._meanings.setdefault(cell_id, {})[aspect] = value, quote

    def _named(self, aspect: str, value: str, quote: str) -> str:
        """The value, spelled as a rule would. It must be in its quotation."""
        if aspect == "shots":
            counts = [_count(it) for it in _SHOTS.findall(folded(quote))]
            if (count := _count(re.split("[- ]", folded(value))[0])) in counts:
                return count
        elif find_quote(value, folded(quote)):
            if aspect == "split":
                return resolve_split(value).canonical or value
            return getattr(self._vocabulary, aspect)(value).canonical or value
        raise _Dropped("with a name or figure that is not in the quotation")

    def _quoted_sentences(self, quote: str) -> tuple[str, str]:
        if not (found := self._paper.find(quote)):
            raise _Dropped("with a quotation that is not in the paper")
        if len(quote.split()) < _FEWEST_WORDS_QUOTED:
            raise _Dropped("with a quotation too short to show anything")
        return found.text, found.location

    def _table(self, typed: str) -> Table:
        return self._paper.tables[_label(typed, self._paper.tables)]


def _fields(proposal: Proposal, *names: str) -> list[str]:
    if not all(proposal.get(it, "").strip() for it in names):
        raise _Dropped("not in the form that was asked for")
    return [proposal[it].strip() for it in names]


def _statement_quoted(quote: str, statements: list[str]) -> str:
    holding = [it for it in statements if find_quote(quote, folded(it))]
    if not holding:
        raise _Dropped("with a quotation that is not in the note")
    whole = [it for it in holding if statement_key(it) == statement_key(quote)]
    if len(holding) > 1 and not whole:
        raise _Dropped("with a quotation too short to show anything")
    return (whole or holding)[0]


def _label(typed: str, labels: Iterable[str]) -> str:
    alike = [it for it in labels if folded(it) == folded(typed)]
    if typed not in alike and len(alike) != 1:
        raise _Dropped("with a cell that is not in the paper")
    return typed if typed in alike else alike[0]


def _cell(table: Table, row: str, column: str) -> Row:
    cells = table.rows[_label(row, table.rows)]
    cell = cells[_label(column, cells)]
    if cell["digits"] is None:
        raise _Dropped("with cells that cannot be compared")
    return cell


def _figure(typed: str, quote: str) -> Cell:
    """The figure as the sentence prints it, so that the model adds no sign and drops no unit."""
    number = _NUMBER.search(typed)
    printed = number and re.search(
        rf"(?<![\w.,])(?:(?<!\S)[-+−])?{re.escape(number[0])}(?![.,]?\d)"
        r"(?: ?[%×]|[a-zA-Z]+| (?:times|percent)\b)?",
        quote,
    )
    if not printed:
        raise _Dropped("with a name or figure that is not in the quotation")
    figure = read_cell(printed[0].replace(" percent", "%"))
    if figure.digits is None or figure.unit not in (None, "%") or figure.comma == "either":
        raise _Dropped("with a figure that is no value or difference")
    return figure


def _is_only_a_share(treatment: Row, baseline: Row | None, digits: str) -> bool:
    pairs = [(treatment, baseline)]
    as_gap, as_share = (
        not changes.skip_reason(pairs, relative) and changes.bear_out([pairs], [digits], relative)
        for relative in (False, True)
    )
    return as_share and not as_gap


def _count(word: str) -> str:
    return str(_COUNTS.index(word)) if word in _COUNTS else word


def _safe_reason(reason: str, quoted: str) -> str | None:
    """None if it has a number that neither document gives, or an address to lead a reader to."""
    reason = " ".join("".join(it if it.isprintable() else " " for it in reason).split())
    invented = set(_NUMBER.findall(reason)) - set(_NUMBER.findall(quoted))
    if invented or _ADDRESS.search(reason) or len(reason) > _LONGEST_REASON:
        return None
    return reason or None
