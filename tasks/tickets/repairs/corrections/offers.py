"""Lists the inferences that a finding rests on, each with a way to correct it."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

from tasks.tickets.repairs.corrections.forms import (
    Axis,
    Correction,
    Question,
    SentencePlace,
    TablePlace,
)
from warehouse.reader import Reader, Row

_AXES: tuple[Axis, Axis] = ("row", "column")
_MOST_LABELS = 300
_MOST_CHANGES = 4
_CELLS = """
    select cell_id, source_id, table_id, coalesce(name, table_id) as table_name, paper_id,
        row_label, column_label, text, role, better, origin, system, shots::varchar as shots,
        coalesce(dataset_name, inferred_dataset) as dataset,
        coalesce(metric, inferred_metric) as metric, coalesce(split, inferred_split) as split
    from internal.cells left join internal.table_settings using (source_id, table_id)
    where cell_id in ? and paper_id is not null and table_id is not null
"""
_ORIGINS = {"rerun": "a rerun", "own": "the authors' own result", "quoted": "a quotation"}
_NOT_A_MEAN = {"weighted": "It is a weighted mean", "false": "It is not an average at all"}
_ANOTHER_MEAN = {"true": "It is computed in another way", "false": "It is not an average at all"}
_NOT_A_SUM = {"true": "It is computed in another way", "false": "It is not a total at all"}
_EMPHASIS = {
    "other": "It marks no rank",
    "best_in_group": "It marks the best of each group",
    "several": "It marks the best and those near it",
    "second": "It marks the second best",
}


class _Case:
    """A finding, with its cells in the order that its check gave them."""

    def __init__(self, reader: Reader, finding: Row) -> None:
        self.reader, self.finding = reader, finding
        self.discrepancy: Row = finding["discrepancy"] or {}
        ids = finding["cells"] or []
        self._by_id = {it["cell_id"]: it for it in reader.rows(_CELLS, ids)} if ids else {}
        self.cells = [self._by_id[it] for it in ids if it in self._by_id]

    def side(self, name: str) -> list[Row]:
        """The cells that hold the `printed` numbers, or the `expected` ones."""
        return [self._by_id[it] for it in self.discrepancy[f"{name}_cells"]]

    def first(self, side: str) -> Row:
        return self.side(side)[0]

    @cached_property
    def paper_file(self) -> str:
        query = "select source_id from internal.papers where paper_id = ?"
        return str(self.reader.values(query, self.finding["paper_id"])[0])

    @cached_property
    def sentence(self) -> SentencePlace:
        """The paper's own, unless the claim was found in a note."""
        notes = self.reader.values(
            "select document from internal.note_claims where subject = ? and location = ?",
            *(self.finding["claim"], self.finding["found_at"]),
        )
        return SentencePlace(self.discrepancy["sentence"], doc=notes[0] if notes else None)

    def labels(self, cell: Row, axis: Axis) -> dict[str, str]:
        """The rows or columns of a cell's table that hold numbers, as choices."""
        labels = self.reader.values(
            f"select {axis}_label from internal.cells where source_id = ? and table_id = ?"
            " and status in ('number', 'multiple') group by 1 order by min(position) limit ?",
            *(cell["source_id"], cell["table_id"], _MOST_LABELS),
        )
        return {it: it for it in labels}

    def system_axis(self, cell: Row) -> Axis:
        """Whether the systems of a cell's table are its rows or its columns."""
        (is_turned,) = self.reader.values(
            "select count(distinct (column_label, system)) < count(distinct (row_label, system))"
            " and count(distinct system) > 1 from internal.cells"
            " where source_id = ? and table_id = ? and system is not null",
            *(cell["source_id"], cell["table_id"]),
        )
        return "column" if is_turned else "row"


def offers(reader: Reader, finding: Row) -> list[Correction]:
    """`finding` is from `read_finding`. Empty if it rests on nothing that was inferred."""
    if finding["method"] == "model":
        return []
    if finding["check_name"] == "metadata_mismatch":
        return list(_metadata(reader, finding))
    case = _Case(reader, finding)
    # A number that a paper file types as a `value` claim has no table, and is edited there.
    if len(case.cells) < len(finding["cells"] or ()) or not case.discrepancy:
        return []
    offer = _OFFERS.get(case.discrepancy["kind"])
    return list({it.key: it for it in offer(case)}.values()) if offer else []


def _of_line(cell: Row, axis: Axis | None, assumption: str, *questions: Question) -> Correction:
    """`assumption` follows the name of the cell's row, column or table."""
    label = cell[f"{axis}_label"] if axis else ""
    name = f'The {axis} "{label}" of {cell["table_name"]}' if axis else cell["table_name"]
    place = TablePlace(cell["table_id"], cell["table_name"], axis, label)
    return Correction(f"{name}{assumption}", cell["source_id"], place, questions)


def _other(axis: Axis) -> Axis:
    return "row" if axis == "column" else "column"


def _shared_axis(one: Row, other: Row) -> Axis:
    return "row" if one["row_label"] == other["row_label"] else "column"


def _summary(case: _Case) -> Iterator[Correction]:
    function, axis = (case.discrepancy["assumed"][it] for it in ("function", "axis"))
    choices = {"sum": _NOT_A_SUM, "mean": _NOT_A_MEAN}.get(function, _ANOTHER_MEAN)
    assumption = f" is taken to be the {function} of the marked cells."
    yield _of_line(case.cells[0], axis, assumption, Question(("derived",), choices=choices))


def _mean_of_other_table(case: _Case) -> Iterator[Correction]:
    cell, operand = case.cells[:2]
    assumption = f" is taken to hold plain means of the cells of {operand['table_name']}."
    for axis in _AXES:
        yield _of_line(cell, axis, assumption, Question(("derived",), choices=_NOT_A_MEAN))


def _shares(case: _Case) -> Iterator[Correction]:
    cell, other = case.cells[:2]
    question = Question(("shares",), choices={"false": "They need not add up to 100"})
    assumption = " is taken to hold shares of one whole."
    yield _of_line(cell, _shared_axis(cell, other), assumption, question)


def _difference(case: _Case) -> Iterator[Correction]:
    cell = case.first("printed")
    query = "select layout from internal.deltas where cell_id = ?"
    layout = case.reader.values(query, cell["cell_id"])[0]
    if layout == "beside":
        question = Question(("derived",), choices={"false": "They are against something else"})
        assumption = " is taken to print differences from a baseline that the paper gives."
        yield _of_line(cell, "row", assumption, question)
        return
    choices = {"true": "They are computed in another way", "false": "They are not differences"}
    assumption = " is taken to hold differences between the table's own cells."
    yield _of_line(cell, layout, assumption, Question(("derived",), choices=choices))


def _impossible(case: _Case) -> Iterator[Correction]:
    cell = case.first("printed")
    question = Question(("metric",), "metric", current=cell["metric"])
    assumption = f" is taken to hold {cell['metric'] or 'scores of one kind'}."
    return (_of_line(cell, axis, assumption, question) for axis in _AXES[::-1])


def _emphasis(case: _Case) -> Iterator[Correction]:
    marked, rival = case.first("printed"), case.first("expected")
    style, better = (case.discrepancy["assumed"][it] for it in ("style", "better"))
    axis = _shared_axis(marked, rival)
    assumption = f" is taken to use {style} for a rank within each {axis}."
    yield _of_line(marked, None, assumption, Question((style,), choices=_EMPHASIS))
    yield _direction(marked, axis, better)
    question = Question(("reference",), choices={"true": "It is only a reference"})
    yield _of_line(rival, _other(axis), f" is taken to compete for {style}.", question)


def _direction(cell: Row, axis: Axis, better: str | None) -> Correction:
    choices = {it: f"{it.capitalize()} is better" for it in ("higher", "lower") if it != better}
    assumption = f" is taken to be better when {better}." if better else " has no known direction."
    return _of_line(cell, axis, assumption, Question(("better",), choices=choices))


def _one_result(case: _Case) -> Iterator[Correction]:
    """For two cells that are taken to hold one result."""
    cells = case.first("printed"), case.first("expected")
    one_table = len({(it["source_id"], it["table_id"]) for it in cells}) == 1
    for cell in cells:
        where = f" in {cell['paper_id']}" * (cells[0]["paper_id"] != cells[1]["paper_id"])
        systems = case.system_axis(cell)
        keys = {systems: ["system", "origin"], _other(systems): ["dataset", "metric"]}
        if cell["role"] in (None, "score"):
            keys[_other(systems)] += ["shots", "split"]
        # A line that holds both cells cannot tell them apart.
        if one_table and any(cells[0][f"{it}_label"] == cells[1][f"{it}_label"] for it in _AXES):
            keys = {_other(_shared_axis(*cells)): [key for it in keys.values() for key in it]}
        for axis, names in keys.items():
            questions = [
                Question((it,), it, _ORIGINS if it == "origin" else {}, cell[it]) for it in names
            ]
            known = ", ".join(f"{it.label} {it.current}" for it in questions if it.current)
            assumption = f" is taken to have {known}." if known else " has no known meaning."
            yield _of_line(cell, axis, where + assumption, *questions)


def _quotation(case: _Case) -> Iterator[Correction]:
    cell, source = case.first("printed"), case.first("expected")
    choices = {"rerun": "It is a rerun", "own": "It is the authors' own result"}
    assumption = f" is taken to be quoted from {source['paper_id']}."
    question = Question(("origin",), choices=choices)
    yield _of_line(cell, case.system_axis(cell), assumption, question)
    yield from _one_result(case)


def _not_about(case: _Case, place: SentencePlace, assumption: str, answer: str) -> Correction:
    question = Question(("about",), choices={"none": answer})
    return Correction(assumption, case.paper_file, place, [question])


def _figure(case: _Case) -> Iterator[Correction]:
    is_gain = case.discrepancy["kind"] == "gain"
    about = "the gap between the marked cells" if is_gain else "a marked cell"
    tied = dict(zip(case.discrepancy["printed"].split("; "), case.side("expected"), strict=False))
    for number in dict.fromkeys(case.discrepancy["words"]):
        cell = tied.get(number, case.cells[0])
        place, assumption = replace(case.sentence, number=number), f"The {number} is taken to be"
        yield _not_about(case, place, f"{assumption} {about}.", "It is in no table")
        if not is_gain:
            questions = [
                Question(("about", it), it, case.labels(cell, it), cell[f"{it}_label"])
                for it in _AXES
            ]
            assumption = f"The {number} may be another cell of {cell['table_name']}."
            implied: dict[tuple[str, ...], object] = {("about", "table"): cell["table_id"]}
            implied |= {it.path: it.current for it in questions}
            yield Correction(assumption, case.paper_file, place, questions, implied)
    if better := case.discrepancy["assumed"].get("better"):
        yield _direction(case.cells[0], _shared_axis(*case.cells[:2]), better)


def _claim(case: _Case) -> Iterator[Correction]:
    if case.discrepancy["sentence"]:
        assumption = "The sentence is taken to compare the marked cells."
        yield _not_about(case, case.sentence, assumption, "It is not about any table")
    if case.finding["check_name"] == "within_noise" and case.cells:
        kinds = {it: it for it in ("sd", "se", "ci95", "range")}
        questions = Question(("runs",), "runs"), Question(("uncertainty_kind",), "±", kinds)
        assumption = " is judged by its ±, which depends on what that is and on how many runs."
        yield _of_line(case.cells[0], None, assumption, *questions)


def _ranking(case: _Case) -> Iterator[Correction]:
    subject, rival = case.first("printed"), case.first("expected")
    yield from _claim(case)
    others = case.reader.rows(
        "select table_id, table_name from internal.rankings where ranking_id = ? and table_id <> ?",
        *(case.finding["subject"], subject["table_id"]),
    )
    if others:
        choices = {it["table_id"]: it["table_name"] for it in others}
        question = Question(("about", "table"), "table", choices, subject["table_name"])
        assumption = f"The sentence is taken to be about {subject['table_name']}."
        yield Correction(assumption, case.paper_file, case.sentence, [question])
    yield _direction(subject, _shared_axis(subject, rival), subject["better"])


def _credit(case: _Case) -> Iterator[Correction]:
    yield from _claim(case)
    changes = case.reader.rows(
        "select changes.*, turned from internal.credit_changes as changes"
        " join internal.credits using (source_id, subject)"
        " where subject = ? and status in ('uncredited', 'admitted') order by position",
        case.finding["claim"],
    )
    if changes and not case.sentence.doc:
        names = ", ".join(it["words"] for it in changes)
        question = Question(("credits",), choices={"all": "It credits every change"})
        assumption = f"The sentence is taken to give no credit to {names}."
        yield Correction(assumption, case.paper_file, case.sentence, [question])
    # The other sources are the labels themselves, which no annotation changes.
    levels = [it for it in changes if it["source"] not in ("name", "size", "group")][:_MOST_CHANGES]
    for side, level in (("expected", "before"), ("printed", "after")) if levels else ():
        questions = [
            Question(("factors", it["factor"]), it["words"], current=it[level]) for it in levels
        ]
        known = ", ".join(f"{it.label} {it.current}" for it in questions)
        axis: Axis = "column" if levels[0]["turned"] else "row"
        yield _of_line(case.first(side), axis, f" is taken to have {known}.", *questions)


def _note_number(case: _Case) -> Iterator[Correction]:
    number, note = case.discrepancy["printed"], case.finding["document"]
    assumption = f"The {number} of {note} is taken for a result of {case.finding['paper_id']}."
    place = SentencePlace(None, number, note)
    yield _not_about(case, place, assumption, "It is not the paper's number")


def _metadata(reader: Reader, finding: Row) -> Iterator[Correction]:
    """Only for what `add` read in the document. A person's keys and arXiv's are no inference."""
    facts = json.loads(finding["facts"])
    key = {"arxiv": "arxiv", "date": "published"}.get(facts["kind"], "title")
    for file in reader.values(
        "select source_id from internal.paper_metadata"
        " where source_id in ? and origin in ('document', 'bibliography')",
        finding["rests_on"] or [],
    ):
        question = Question((key,), key, current=facts["value"])
        yield Correction(f"The paper's `{key}` in {file} may be misread.", file, None, [question])


_OFFERS: dict[str, Callable[[_Case], Iterator[Correction]]] = {
    "summary": _summary,
    "slipped_operand": _summary,
    "mean_of_other_table": _mean_of_other_table,
    "shares": _shares,
    "difference": _difference,
    "impossible": _impossible,
    "emphasis": _emphasis,
    "conflict": _one_result,
    "quotation": _quotation,
    "value": _figure,
    "gain": _figure,
    "ranking": _ranking,
    "credit": _credit,
    "note_number": _note_number,
    "claim": _claim,
}
